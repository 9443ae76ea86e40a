package protobuf_test

import (
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

func TestMovedInsideAnother(t *testing.T) {
	before := one(proto3 + "message M { Line x = 1;\n} message Line { bool a = 1; }")
	expect(t, before, one(proto3+"message M { Line x = 1;\nmessage Line { bool a = 1; } }"), "risky type-renamed  a.proto:3")
	expect(t, before, one(proto3+"message M { Line x = 1;\nmessage Line {} }"), "breaking field-removed a a.proto:3", "risky type-renamed  a.proto:3")
}

func TestAnExtensionBecomesAField(t *testing.T) {
	before := one(proto2 + "message M { extensions 5; }\nextend M { optional int32 x = 5; }")
	for kind, want := range map[string]compat.Class{"int32": compat.Risky, "string": compat.Breaking} {
		if r := reviewtest.Diff(t, before, one(proto2+"message M { optional "+kind+" x = 5; }")); r.Class() != want {
			t.Errorf("%s got %q", kind, reviewtest.Changes(r))
		}
	}
}
