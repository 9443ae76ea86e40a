package compat_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

const (
	intA     = `{"name": "a", "type": "int"}`
	stringB  = `{"name": "b", "type": "string"}`
	optional = `{"name": "b", "type": ["null", "string"], "default": null}`
)

func TestFields(t *testing.T) {
	checkEdits(t, []edit{
		{"optional added", avro(intA), avro(intA, optional), "compatible field-added b:3 none"},
		{"required added", avro(intA), avro(intA, stringB), "breaking required-field-added b:3 error"},
		{"nullable is not optional", avro(intA), avro(intA, `{"name": "b", "type": ["null", "int"]}`), "breaking required-field-added b:3 error"},
		{"required removed", avro(intA, stringB), avro(intA), "breaking field-removed b:3 error"},
		{"optional removed", avro(intA, optional), avro(intA), "breaking field-removed b:3 silent"},
		{"reordered", avro(intA, stringB), avro(stringB, intA), "compatible reordered :1 none"},
		{"alias added", typed(`"int"`), typed(`"int", "aliases": ["z"]`), "compatible aliases-changed a:2 none"},
		{"alias of a field that stays", avro(intA), avro(intA, `{"name": "b", "type": "int", "default": 0, "aliases": ["a"]}`),
			"compatible field-added b:3 none; risky alias-shadows-field b:3 error"},
		{"made nullable", typed(`"int"`), typed(`["null", "int"], "default": null`), "risky field-made-nullable a:2 error"},
		{"made required", column("type: int"), column("type: int, required: true"), "breaking field-made-required a:3 error"},
		{"nullable made optional", column("type: int, required: true, nullable: true"), column("type: int"), "risky field-made-nullable a:3 error"},
		{"default added", typed(`"int"`), typed(`"int", "default": 0`), "compatible default-added a:2 none"},
		{"default changed", typed(`"int", "default": 0`), typed(`"int", "default": 1`), "risky default-changed a:2 silent"},
		{"default respelt", typed(`"double", "default": 10`), typed(`"double", "default": 1.0e1`), ""},
		{"unique added", column("type: int"), column("type: int, unique: true"), "compatible unique-added a:3 none"},
		{"unique dropped", column("type: int, unique: true"), column("type: int"), "risky unique-dropped a:3 silent"},
	})
}

func TestRenames(t *testing.T) {
	const promises = "semantics: {business_key: %[1]s, valid_from: %[1]s}\nquality: [{field: %[1]s, assertion: positive}]"
	checkEdits(t, []edit{
		{"no alias", avro(intA, stringB), avro(`{"name": "z", "type": "int"}`, stringB), "breaking field-renamed a:2 error"},
		{"no alias, with defaults", column("type: int"), table("name: z, type: int"), "breaking field-renamed a:3 silent"},
		{"alias", avro(intA), avro(`{"name": "z", "type": "int", "aliases": ["a"]}`), "risky field-renamed-with-alias a:2 error"},
		{"alias and a narrower type", typed(`"long"`), avro(`{"name": "z", "type": "int", "aliases": ["a"]}`),
			"breaking type-narrowed a:2 error; risky field-renamed-with-alias a:2 error"},
		{"alias and another unit in the name", table("name: wait_ms, type: int"), table("name: wait_s, type: int, aliases: wait_ms"),
			"breaking unit-changed wait_ms:3 silent; risky field-renamed-with-alias wait_ms:3 silent"},
		{"alias, and the name's unit now denied", table("name: sum_cents, type: int"), table("name: sum, type: int, aliases: sum_cents, description: in euros"),
			"compatible description-changed sum_cents:3 none; risky description-unit-changed sum_cents:3 silent; risky field-renamed-with-alias sum_cents:3 silent"},
		{"alias to a field that stood beside it", table("name: a, type: int", "name: b, type: int"), table("name: b, type: int, aliases: a"),
			"breaking field-removed a:3 silent; compatible aliases-changed b:3 none"},
		{"two at once", table("name: user_id, type: int", "name: shop_id, type: int"), table("name: shopId, type: int", "name: userId, type: int"),
			"breaking field-renamed shop_id:3 silent; breaking field-renamed user_id:4 silent"},
		{"unlike fields are not one", avro(intA, stringB), avro(stringB, `{"name": "z", "type": "boolean", "default": true}`),
			"breaking field-removed a:2 error; compatible field-added z:3 none"},
		{"keys and rules follow", with(column("type: int"), fmt.Sprintf(promises, "a")), with(table("name: z, type: int, aliases: a"), fmt.Sprintf(promises, "z")),
			"risky field-renamed-with-alias a:3 silent"},
		{"they follow a parent and its child too",
			with(column("fields: [{name: b, type: int}]"), fmt.Sprintf(promises, "a.b")),
			with(table("name: y, aliases: a, fields: [{name: z, type: int, aliases: b}]"), fmt.Sprintf(promises, "y.z")),
			"risky field-renamed-with-alias a.b:3 silent; risky field-renamed-with-alias a:3 silent"},
		{"a rule goes with its field", with(table("name: a, type: int", "name: b, type: int"), "quality: [{field: b, assertion: positive}]"),
			column("type: int"), "breaking field-removed b:4 silent"},
	})
}

func TestTypes(t *testing.T) {
	decimal := func(digits string) files { return typed(`{"type": "bytes", "logicalType": "decimal", ` + digits + `}`) }
	fixed := func(naming string) files { return typed(`{"type": "fixed", "size": 4, ` + naming + `}`) }
	const two = `{"type": "record", "name": "A", "fields": []}, {"type": "record", "name": "B", "fields": []}`
	checkEdits(t, []edit{
		{"widened in Avro", typed(`"int"`), typed(`"long"`), "risky type-widened a:2 error"},
		{"widened in a table", column("type: int"), column("type: long"), "compatible type-widened a:3 none"},
		{"respelt", column("type: int"), column("type: INTEGER"), ""},
		{"narrowed", typed(`"long"`), typed(`"int"`), "breaking type-narrowed a:2 error"},
		{"length cut", column("type: varchar(9)"), column("type: string, max_length: 8"), "breaking type-narrowed a:3 error"},
		{"the tighter of two bounds", column("type: int, minimum: 1, exclusive_minimum: 0"), column("type: int, minimum: 5, exclusive_minimum: 0"),
			"breaking type-narrowed a:3 error"},
		{"changed", typed(`"int"`), typed(`"string"`), "breaking type-changed a:2 error"},
		{"reinterpreted", typed(`"string"`), typed(`"bytes"`), "risky type-reinterpreted a:2 silent"},
		{"undecided", column("type: mystery"), column("type: riddle"), "risky compatibility-undecided a:3 none"},
		{"renamed", fixed(`"name": "F"`), fixed(`"name": "G"`), "breaking type-renamed a:2 error"},
		{"renamed with an alias", fixed(`"name": "F"`), fixed(`"name": "G", "aliases": ["F"]`), "risky type-renamed a:2 error"},
		{"namespace", fixed(`"name": "x.F"`), fixed(`"name": "y.F"`), "risky namespace-changed a:2 error"},
		{"precision lowered", decimal(`"precision": 9`), decimal(`"precision": 8`), "breaking decimal-precision-lowered a:2 error"},
		{"precision raised", decimal(`"precision": 8`), decimal(`"precision": 9`), "risky decimal-precision-raised a:2 error"},
		{"scale", decimal(`"precision": 9, "scale": 2`), decimal(`"precision": 9, "scale": 4`), "breaking decimal-scale-changed a:2 silent"},
		{"scale set to zero", column("type: 'decimal(9,2)'"), column("type: 'decimal(9,2)', scale: 0"), "breaking decimal-scale-changed a:3 silent"},
		{"constraint added", column("type: string"), column("type: string, enum: [x]"), "breaking constraint-added a:3 error"},
		{"constraint removed", column("type: string, pattern: x"), column("type: string"), "risky constraint-removed a:3 error"},
		{"constraint changed", column("type: string, pattern: x"), column("type: string, pattern: y"), "risky constraint-changed a:3 error"},
		{"symbol added", enum(`["A"]`), enum("[\"A\",\n\"B\"]"), "risky enum-symbol-added a:3 error"},
		{"symbol added to an enum with a default", enum(`["A"], "default": "A"`), enum(`["A", "B"], "default": "A"`), "compatible enum-symbol-added a:2 none"},
		{"symbol removed", enum("[\"A\",\n\"B\"]"), enum(`["A"]`), "breaking enum-symbol-removed a:3 error"},
		{"symbol removed from an enum with a default", enum(`["A", "B"], "default": "A"`), enum(`["A"], "default": "A"`), "breaking enum-symbol-removed a:2 silent"},
		{"branch added", typed(`["null", "int"]`), typed(`["null", "int", "string"]`), "risky union-branch-added a:2 error"},
		{"branch removed", typed(`["int", "string"]`), typed(`["int"]`), "breaking union-branch-removed a:2 error"},
		{"branch removed that another reads", typed(`["int", "long"]`), typed(`["long"]`), "risky union-branch-removed a:2 silent"},
		{"message removed", files{"a.avsc": "[" + two + "]"}, files{"a.avsc": `[{"type": "record", "name": "A", "fields": []}]`}, "breaking message-removed B:1 error"},
	})
}

func TestSharedTypeIsReportedOnceWhereItIsDefined(t *testing.T) {
	for name, definition := range map[string][2]string{
		"record": {`"type": "record", "fields": [{"name": "n", "type": "long"}]`, `"type": "record", "fields": [{"name": "n", "type": "int"}]`},
		"enum":   {`"type": "enum", "symbols": ["A", "B"]`, `"type": "enum", "symbols": ["A"]`},
		"fixed":  {`"type": "fixed", "size": 4`, `"type": "fixed", "size": 8`},
	} {
		side := func(body string) files {
			side := avro(`{"name": "a", "type": "Money"}`, `{"name": "b", "type": {"type": "array", "items": "Money"}}`)
			side["refund.avsc"] = `{"type": "record", "name": "Refund", "fields": [{"name": "sum", "type": ["null", "Money"]}]}`
			side["money.avsc"] = `{"name": "Money", ` + body + `}`
			return side
		}
		r := reviewtest.Diff(t, side(definition[0]), side(definition[1]))
		if len(r.Items) != 1 || r.Items[0].Ruling.Contract().Name != "Money" || len(r.Items[0].Reaches) != 2 {
			t.Errorf("%s: got %q, want one change of Money that reaches two contracts", name, reviewtest.Changes(r))
		}
	}
}

func TestModes(t *testing.T) {
	var (
		noBackward = compat.Change{Rule: compat.RequiredFieldAdded, Directions: compat.Directions{Backward: compat.No}}
		noForward  = compat.Change{Rule: compat.TypeWidened, Directions: compat.Directions{Forward: compat.No}}
		benign     = compat.Change{Rule: compat.TypeWidened, Directions: compat.Directions{Forward: compat.No}, Benign: true}
		removal    = compat.Change{Rule: compat.FieldRemoved}
		// No edit is known that only the format's own resolver refuses, so this one is made up.
		refused = compat.Change{Rule: compat.Unresolvable, Directions: compat.Directions{Backward: compat.No}}
	)
	const c, r, b = compat.Compatible, compat.Risky, compat.Breaking
	for mode, want := range map[contract.Mode][]compat.Class{
		contract.Backward:                   {b, r, c, b, b},
		contract.Forward:                    {r, b, b, b, r},
		contract.Full | contract.Transitive: {b, b, b, b, b},
		contract.None:                       {r, r, c, r, r},
	} {
		var got []compat.Class
		for _, change := range []compat.Change{noBackward, noForward, benign, removal, refused} {
			change.Classify(mode)
			got = append(got, change.Class)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", mode, got, want)
		}
	}
}
