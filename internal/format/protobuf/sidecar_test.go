package protobuf_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/consumers"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

const orders = proto3 + `
enum Status { STATUS_UNSPECIFIED = 0; }
message Address { string zip = 1; string city = 2; }
message OrderCreated { string customer_id = 1 [deprecated = true]; Status status = 2; repeated Address stops = 3; }
`

func described(text, name string) files {
	return files{"a.proto": text, "a.contract.yaml": "contract: {name: " + name + ", version: 2.0.0, status: draft}\nschema: {file: a.proto}\n"}
}

func TestSidecars(t *testing.T) {
	const cancelled = "message OrderCancelled {}"
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"names the one message that uses the rest": {described(orders, "orders"), []string{"Address [] draft ", "Status [] draft ", "orders [] draft 2.0.0"}},
		"picks a message by name": {
			described(orders+cancelled, "OrderCreated"),
			[]string{"Address [] draft ", "OrderCancelled [] active ", "OrderCreated [] draft 2.0.0", "Status [] draft "},
		},
		"covers several": {
			described(orders+cancelled, "orders"),
			[]string{"Address [] draft ", "OrderCancelled [orders] draft 2.0.0", "OrderCreated [orders] draft 2.0.0", "Status [] draft "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			loaded, err := snapshot(c.files).LoadAll()
			if err != nil || loaded.Failures != nil {
				t.Fatal(err, loaded.Failures)
			}
			var got []string
			for _, c := range loaded.Contracts {
				got = append(got, fmt.Sprintf("%s %v %s %s", c.Name, c.Aliases, c.Status.Value, c.Version.Value))
			}
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("contracts are %q, want %q", got, c.want)
			}
		})
	}

	if r := reviewtest.Diff(t, described(orders, "orders"), described(orders+cancelled, "orders")); r.Class() == compat.Breaking {
		t.Errorf("a second message breaks: %q", reviewtest.Changes(r))
	}
	expect(t, described(orders+cancelled, "orders"), described(orders+cancelled, "sales"), "breaking contract-renamed  a.contract.yaml:1")
}

func TestConsumersAreHitByTheirFields(t *testing.T) {
	r := reviewtest.Diff(t, one(orders), one(proto3+`
enum Status { STATUS_UNSPECIFIED = 0; }
message Address { string city = 2; }
message OrderCreated { string customer_id = 1 [deprecated = true]; Status status = 2; repeated Address stops = 3; }`))
	order := r.Items[0].Reaches[0]
	reader := consumers.Reader{Fields: []string{"customer_id", "stops", "stops.city", "stops.zip"}}
	if got := reader.FieldsHit(&order.Changes[0], order.Before); !slices.Equal(got, []string{"stops", "stops.zip"}) {
		t.Errorf("the fields hit are %v", got)
	}
	if !order.Before.Deprecates("customer_id") || order.Before.Deprecates("stops.zip") {
		t.Error("the deprecation marks are misread")
	}
}
