package jsonschema_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/format/jsonschema"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

// TestMain seeds the property tests. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type object = map[string]any

var (
	names    = []string{"a", "b", "c"}
	scalars  = []any{nil, true, false, -1, 0, 1, 2, 3, 6, 0.5, 1.5, "", "a", "b", "ab", "abc", "1", "2026-03-01"}
	patterns = []string{"^a", "b$", "^[ab]+$", "c", "^.$", `^\d`}
	types    = []string{"null", "boolean", "integer", "number", "string", "array", "object"}
	keywords = strings.Fields(`type type type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		minLength maxLength pattern format minItems maxItems uniqueItems minProperties maxProperties required required
		dependentRequired properties properties properties patternProperties additionalProperties propertyNames dependentSchemas
		unevaluatedProperties items prefixItems contains unevaluatedItems allOf anyOf oneOf tagged not if`)
)

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func several[T any](t *rapid.T, least, most int, one func() T) []T {
	all := make([]T, rapid.IntRange(least, most).Draw(t, ""))
	for i := range all {
		all[i] = one()
	}
	return all
}

func drawValue(t *rapid.T, depth int) any {
	inner := func() any { return drawValue(t, depth-1) }
	switch shape := pick(t, "scalar", "array", "object"); {
	case depth > 0 && shape == "array":
		return several(t, 0, 3, inner)
	case depth > 0 && shape == "object":
		members := object{}
		for _, value := range several(t, 0, 3, inner) {
			members[pick(t, "a", "b", "c", "ab", "z")] = value
		}
		return members
	}
	return pick(t, scalars...)
}

func drawSchema(t *rapid.T, depth int) object {
	schema := object{}
	for _, keyword := range several(t, 0, min(3, depth+1), func() string { return pick(t, keywords...) }) {
		drawKeyword(t, schema, keyword, depth)
	}
	return schema
}

func drawKeyword(t *rapid.T, schema object, keyword string, depth int) {
	inPlace := func() any {
		if depth <= 0 {
			return pick[any](t, true, false, object{"type": pick(t, types...)})
		}
		return drawSchema(t, depth-1)
	}
	below := func() any {
		if pick(t, 0, 1, 2, 3, 4, 5) == 5 {
			return pick[any](t, false, object{"$ref": "#"})
		}
		return inPlace()
	}
	switch keyword {
	case "type":
		schema[keyword] = slices.Compact(several(t, 1, 2, func() string { return pick(t, types...) }))
	case "enum":
		schema[keyword] = several(t, 1, 3, func() any { return drawValue(t, 1) })
	case "const":
		schema[keyword] = drawValue(t, 1)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		schema[keyword] = pick(t, 0.5, 1, 2, 3)
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		schema[keyword] = pick(t, 0, 1, 2, 3)
	case "pattern":
		schema[keyword] = pick(t, patterns...)
	case "format":
		schema[keyword] = pick(t, "date", "uuid")
	case "uniqueItems":
		schema[keyword] = true
	case "required":
		schema[keyword] = []string{pick(t, names...)}
	case "dependentRequired":
		schema[keyword] = object{pick(t, names...): []string{pick(t, names...)}}
	case "dependentSchemas":
		schema[keyword] = object{pick(t, names...): inPlace()}
	case "properties":
		schema[keyword] = object{pick(t, names...): below(), pick(t, names...): below()}
	case "patternProperties":
		schema[keyword] = object{pick(t, patterns...): below()}
	case "prefixItems":
		schema[keyword] = several(t, 1, 2, below)
	case "contains":
		schema[keyword], schema[pick(t, "minContains", "maxContains", "x-neither")] = below(), pick(t, 0, 1, 2)
	case "allOf", "anyOf", "oneOf":
		schema[keyword] = several(t, 1, 3, inPlace)
	case "tagged":
		schema["oneOf"] = several(t, 2, 3, func() any {
			return object{"properties": object{"a": object{"const": pick(t, 0, 1, 2)}, "b": below()}, "required": []string{pick(t, "a", "a", "b")}}
		})
	case "if":
		schema[keyword], schema["then"], schema["else"] = inPlace(), inPlace(), inPlace()
	case "not":
		schema[keyword] = inPlace()
	default:
		schema[keyword] = below()
	}
}

// subschemas lists a schema and those within it, in a fixed order.
func subschemas(value any) []object {
	var all []object
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			all = append(all, subschemas(item)...)
		}
	case object:
		all = append(all, value)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch inner, _ := value[key].(object); key {
			case "enum", "const", "dependentRequired":
			case "properties", "patternProperties", "dependentSchemas":
				for _, name := range slices.Sorted(maps.Keys(inner)) {
					all = append(all, subschemas(inner[name])...)
				}
			default:
				all = append(all, subschemas(value[key])...)
			}
		}
	}
	return all
}

// drawVersions returns a schema and an edit of it, as text.
func drawVersions(t *rapid.T) (before, after string) {
	schema := drawSchema(t, 2)
	schema["$schema"] = draft2020
	before = spell(t, schema)
	for _, keyword := range several(t, 1, 2, func() string { return pick(t, keywords...) }) {
		place := pick(t, subschemas(schema)...)
		if keys := slices.Sorted(maps.Keys(place)); len(keys) > 0 && pick(t, true, false) {
			delete(place, pick(t, keys...))
		} else {
			drawKeyword(t, place, keyword, 1)
		}
	}
	schema["$schema"] = draft2020
	return before, spell(t, schema)
}

func spell(t *rapid.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(t *rapid.T, text string) any {
	value, err := validator.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// oracle compiles the text itself, so that none of our reading of it is taken on trust.
func oracle(t *rapid.T, text string) *validator.Schema {
	compiler := validator.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:test", read(t, text)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("urn:test")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// mayBeUnsent reports whether a record has a name that the exception for open
// objects could cover: one that the reader declares.
func mayBeUnsent(record, reader string) bool {
	return strings.Contains(reader, `"properties"`) && slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(record, `"`+name+`":`) && strings.Contains(reader, `"`+name+`":`)
	})
}

func checkDirections(t *rapid.T, before, after string, excused func(record, reader string) bool) {
	r, err := reviewtest.Try(reviewtest.Files{"s.json": before}, reviewtest.Files{"s.json": after}, "")
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, before, after)
	}
	if len(r.Rulings) == 0 {
		return
	}
	ruling := r.Rulings[0]
	old, current := ruling.Before.Native.(*jsonschema.Schema), ruling.After.Native.(*jsonschema.Schema)
	records := several(t, 60, 60, func() string { return spell(t, drawValue(t, 2)) })
	inDoubt := slices.ContainsFunc(r.Items, func(item review.Item) bool { return item.Backward == compat.Unknown || item.Forward == compat.Unknown })
	check := func(truth compat.Truth, writerText, readerText string, writer, reader *jsonschema.Schema) {
		writes, reads := oracle(t, writerText), oracle(t, readerText)
		breaks := func(record string) bool {
			return writes.Validate(read(t, record)) == nil && reads.Validate(read(t, record)) != nil
		}
		record, found := jsonschema.Counterexample(writer, reader)
		// A break in one part stands where another part is in doubt, and then no whole record can be built.
		unproved := truth == compat.No && !found && !inDoubt
		if unproved || found && (truth != compat.No || !breaks(string(record))) {
			t.Fatalf("the direction is %s, with the counterexample %q\nwriter %s\nreader %s\n%q", truth, record, writerText, readerText, reviewtest.Changes(r))
		}
		for _, record := range records {
			if truth == compat.Yes && !excused(record, readerText) && breaks(record) {
				t.Fatalf("%s refutes a true direction\nwriter %s\nreader %s", record, writerText, readerText)
			}
		}
	}
	check(ruling.Directions().Backward, before, after, old, current)
	check(ruling.Directions().Forward, after, before, current, old)
	for _, item := range r.Items {
		if item.Where().Line < 1 || item.Class >= compat.Risky && (item.Harm == "" || item.Fix == "") {
			t.Fatalf("%s lacks its line, its harm or its fix\n%s\n%s", item.Message(), before, after)
		}
		if strings.Contains(item.Message(), "doesn't confirm") {
			t.Fatalf("the validator refutes a counterexample\n%s\n%s", before, after)
		}
	}
}

func TestValidatorAgreesOnAnySchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawVersions(t)
		checkDirections(t, before, after, mayBeUnsent)
	})
}

// With every name declared everywhere, the exception for open objects excuses nothing.
func TestValidatorAgreesOnDeclaredProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		declare := func(text string) string {
			schema := read(t, text)
			for _, place := range subschemas(schema) {
				properties := object{"a": true, "b": true, "c": true}
				stated, _ := place["properties"].(object)
				maps.Copy(properties, stated)
				place["properties"] = properties
			}
			return spell(t, schema)
		}
		before, after := drawVersions(t)
		checkDirections(t, declare(before), declare(after), func(record, reader string) bool {
			// Below the top, a place that the writer says nothing of declares nothing.
			return mayBeUnsent(record, reader) && strings.Contains(record[1:], "{")
		})
	})
}
