package jsonschema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

const draft2020 = "https://json-schema.org/draft/2020-12/schema"

// schema makes a file of keywords in YAML's flow style.
func schema(keywords string) string { return "{$schema: '" + draft2020 + "', " + keywords + "}" }

func diff(t *testing.T, before, after string) *review.Review {
	t.Helper()
	return reviewtest.Diff(t, reviewtest.Files{"s.yaml": schema(before)}, reviewtest.Files{"s.yaml": schema(after)})
}

// changes lists each item as "rule path backward/forward".
func changes(r *review.Review) string {
	var lines []string
	for _, item := range r.Items {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s/%s", item.Rule.ID, item.Path, item.Backward, item.Forward)), " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func variant(kind, properties string) string {
	return "{type: object, required: [kind], properties: {kind: {const: " + kind + "}, " + properties + "}}"
}

// keyed is a oneOf whose variants have no tag, but each a required property of its own.
func keyed(properties string) string {
	return "oneOf: [{type: object, required: [a], properties: {" + properties + "}}, {type: object, required: [b]}]"
}

func when(kind, properties string) string {
	return "{if: {properties: {kind: {const: " + kind + "}}}, then: {properties: {data: {properties: {" + properties + "}}}}}"
}

func TestEdits(t *testing.T) {
	const (
		remote = "r: {$ref: 'https://example.com/r.json'}"
		cases  = "type: object, required: [kind], allOf: "
	)
	for name, c := range map[string]struct{ before, after, want string }{
		"added to closed":        {"additionalProperties: false", "additionalProperties: false, properties: {a: {}}", "property-added-to-closed-object a yes/no"},
		"added to unevaluated":   {"unevaluatedProperties: false", "unevaluatedProperties: false, allOf: [{properties: {a: {}}}]", "property-added-to-closed-object a yes/no"},
		"added to a map":         {"additionalProperties: {type: string}", "additionalProperties: {type: string}, properties: {a: {type: string, maxLength: 1}}", "constraint-added a no/yes"},
		"added in map values":    {"additionalProperties: {type: object}", "additionalProperties: {type: object, properties: {a: {type: string}}}", "field-added a yes/yes"},
		"added in items":         {"items: {type: object}", "items: {type: object, properties: {a: {type: string}}}", "field-added a yes/yes"},
		"added in a nullable":    {"anyOf: [{type: object}, {type: 'null'}]", "anyOf: [{type: object, properties: {a: {type: string}}}, {type: 'null'}]", "field-added a yes/yes"},
		"added in recursion":     {"properties: {next: {$ref: '#'}}", "properties: {next: {$ref: '#'}, a: {type: string}}", "field-added a yes/yes"},
		"added to one variant":   {"oneOf: [" + variant("x", "a: {}") + "," + variant("z", "") + "]", "oneOf: [" + variant("x", "a: {}") + "," + variant("z", "a: {type: string}") + "]", "field-added a yes/yes"},
		"removed from a variant": {"oneOf: [" + variant("x", "a: {}") + "," + variant("z", "a: {}") + "]", "oneOf: [" + variant("x", "a: {}") + "," + variant("z", "") + "]", "field-removed a yes/yes"},
		"added to one case":      {cases + "[" + when("x", "a: {}") + "," + when("z", "") + "]", cases + "[" + when("x", "a: {}") + "," + when("z", "a: {type: string}") + "]", "field-added data.a yes/yes"},
		"removed from one case":  {cases + "[" + when("x", "a: {}") + "," + when("z", "a: {}") + "]", cases + "[" + when("x", "a: {}") + "," + when("z", "") + "]", "field-removed data.a yes/yes"},
		"typed once required":    {"required: [a]", "required: [a], properties: {a: {type: string}}", "required-field-added a no/yes"},
		"forbidden":              {"type: object", "type: object, properties: {a: false}", "type-narrowed no/yes"},
		"closed":                 {"type: object", "type: object, additionalProperties: false", "object-closed no/yes"},
		"opened":                 {"additionalProperties: false", "additionalProperties: true", "object-opened yes/no"},
		"renamed":                {"required: [a], properties: {a: {type: string}}", "required: [b], properties: {b: {type: string}}", "field-renamed a no/no"},
		"constant":               {"const: 1", "const: 2", "constant-changed no/no"},
		"overlap":                {"oneOf: [{type: integer}, {type: string}]", "oneOf: [{type: integer}, {type: string}, {type: number}]", "union-branches-overlap no/no"},
		"anyOf made exclusive":   {"anyOf: [{required: [a]}, {required: [b]}], type: object", "oneOf: [{required: [a]}, {required: [b]}], type: object", "type-narrowed no/yes"},
		"added to an untagged":   {keyed("a: {}"), keyed("a: {}, c: {type: string}"), "field-added c yes/yes"},
		"widened in an untagged": {keyed("n: {type: integer}"), keyed("n: {type: number}"), "type-widened n yes/no"},
		"tag dropped":            {"oneOf: [{properties: {k: {const: 1}}}, {properties: {k: {const: 2}}}]", "oneOf: [{properties: {k: {const: 1}}}, {properties: {k: {}}}]", "constraint-removed k yes/no; type-narrowed no/yes"},
		"added under a style":    {"propertyNames: {maxLength: 9}, properties: {a: {}}", "propertyNames: {maxLength: 9}, properties: {a: {}, b: {type: string}}", "field-added b yes/yes"},
		"added to a named map":   {"propertyNames: {maxLength: 9}", "propertyNames: {maxLength: 9}, properties: {b: {type: string}}", "constraint-added b no/yes"},
		"added in contains":      {"contains: {type: object}", "contains: {type: object, properties: {a: {type: string}}}", "field-added a yes/yes"},
		"removed in contains":    {"contains: {properties: {a: {type: string}}}", "contains: {}", "field-removed a yes/yes"},
		"narrowed in contains":   {"items: {properties: {a: {}}}, contains: {}", "items: {properties: {a: {}}}, contains: {properties: {a: {type: string}}}", "field-added a yes/yes; type-narrowed no/yes"},
		"another encoding":       {"contentEncoding: base64", "contentEncoding: base32", "type-reinterpreted yes/yes"},
		"variant added":          {"oneOf: [" + variant("x", "") + "]", "oneOf: [" + variant("x", "") + "," + variant("z", "") + "]", "union-branch-added yes/no"},
		"variant removed":        {"oneOf: [" + variant("x", "") + "," + variant("z", "") + "]", "oneOf: [" + variant("x", "") + "]", "message-removed no/yes"},
		"made nullable":          {"type: string", "anyOf: [{type: string}, {type: 'null'}], default: null", "field-made-nullable yes/no"},
		"nullable enum":          {"type: string, enum: [a]", "type: [string, 'null'], enum: [a, null]", "field-made-nullable yes/no"},
		"symbol in a oneOf":      {"oneOf: [{const: a}, {const: b}]", "oneOf: [{const: a}, {const: c}]", "enum-symbol-added yes/no; enum-symbol-removed no/yes"},
		"shared definition":      {"properties: {a: {$ref: '#/$defs/d'}, b: {$ref: '#/$defs/d', title: B}}, $defs: {d: {maxLength: 5}}", "properties: {a: {$ref: '#/$defs/d'}, b: {$ref: '#/$defs/d', title: B}}, $defs: {d: {maxLength: 4}}", "type-narrowed a no/yes"},
		"shared description":     {"properties: {a: {$ref: '#/$defs/d'}, b: {$ref: '#/$defs/d'}}, $defs: {d: {description: in cents}}", "properties: {a: {$ref: '#/$defs/d'}, b: {$ref: '#/$defs/d'}}, $defs: {d: {description: in dollars}}", "description-unit-changed a yes/yes"},
		"unit":                   {"properties: {a: {x-unit: ms}}", "properties: {a: {x-unit: s}}", "unit-changed a yes/yes"},
		"title":                  {"title: Order", "title: Purchase", "annotation-changed yes/yes"},
		"pattern widened":        {"pattern: '^a{2}$'", "pattern: '^a{2,3}$'", "type-widened yes/no"},
		"look-ahead added":       {"type: string", "type: string, pattern: '^(?!admin)'", "constraint-added no/yes"},
		"look-ahead rewritten":   {"type: string, pattern: '^(?=a)'", "type: string, pattern: '^(?=a).'", "compatibility-undecided unknown/unknown"},
		"long address":           {"type: string, format: email, maxLength: 200", "type: string, format: email, maxLength: 100", "type-narrowed no/yes"},
		"huge length":            {"type: string, maxLength: 2147483647", "type: string, maxLength: 2000000000", "type-narrowed no/yes"},
		"many items":             {"type: array, maxItems: 1000000", "type: array, maxItems: 500000", "type-narrowed no/yes"},
		"many distinct items":    {"type: array, uniqueItems: true, items: {type: string}, maxItems: 200", "type: array, uniqueItems: true, items: {type: string}, maxItems: 100", "type-narrowed no/yes"},
		"many properties":        {"type: object, maxProperties: 200", "type: object, maxProperties: 100", "type-narrowed no/yes"},
		"narrower integer":       {"type: integer, format: int64", "type: integer, format: int32", "type-narrowed no/yes"},
		"unknown format":         {"format: iban", "format: bic", "compatibility-undecided unknown/unknown"},
		"beside a remote":        {"required: [r], properties: {" + remote + "}", "required: [r, a], properties: {" + remote + "}", "field-made-required a no/yes"},
		"remote moved":           {"$ref: 'https://example.com/1'", "$ref: 'https://example.com/2'", "compatibility-undecided unknown/unknown"},
		"unused in a bundle":     {"$defs: {a: {type: string}, b: {type: object}}", "$defs: {a: {type: integer}}", "message-removed b yes/yes; type-changed a no/no"},
	} {
		t.Run(name, func(t *testing.T) {
			r := diff(t, c.before, c.after)
			if got := changes(r); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			for _, item := range r.Items {
				if item.Class >= compat.Risky && (item.Harm == "" || item.Fix == "") {
					t.Errorf("%s lacks its harm or its fix", item.Rule.ID)
				}
			}
		})
	}
}

func TestRefactoringsRaiseNoAlarm(t *testing.T) {
	for name, c := range map[string][2]string{
		"enum as constants":  {"enum: [a, b]", "oneOf: [{const: b}, {const: a}]"},
		"enum as pattern":    {"enum: [a, b]", "type: string, pattern: '^[ab]$'"},
		"enum as range":      {"enum: [1, 2, 3]", "type: integer, minimum: 1, exclusiveMaximum: 4"},
		"enum as boolean":    {"enum: [true, false]", "type: boolean"},
		"pattern respelt":    {`pattern: '^\d{2,3}$'`, "pattern: '^[0-9][0-9][0-9]?$'"},
		"implied length":     {"format: uuid", "format: uuid, maxLength: 36"},
		"range split":        {"type: number", "anyOf: [{type: number, minimum: 0}, {type: number, maximum: 0}]"},
		"double negation":    {"type: string", "not: {not: {type: string}}"},
		"dependency as if":   {"dependentRequired: {a: [b]}", "if: {required: [a]}, then: {required: [b]}"},
		"if as anyOf":        {"if: {required: [a]}, then: {required: [b]}", "anyOf: [{not: {required: [a]}}, {required: [b]}]"},
		"unevaluated":        {"properties: {a: {}, b: {}}, additionalProperties: false", "allOf: [{properties: {a: {}}}, {properties: {b: {}}}], unevaluatedProperties: false"},
		"unions regrouped":   {"anyOf: [{type: string}, {type: integer}, {type: 'null'}]", "anyOf: [{anyOf: [{type: 'null'}, {type: integer}]}, {type: string}]"},
		"property hoisted":   {"oneOf: [" + variant("x", "id: {type: string}") + "," + variant("z", "id: {type: string}") + "]", "properties: {id: {type: string}}, oneOf: [" + variant("x", "") + "," + variant("z", "") + "]"},
		"object split":       {"type: object, required: [kind], properties: {kind: {enum: [x, z]}}", "oneOf: [" + variant("x", "") + "," + variant("z", "") + "]"},
		"dynamic reference":  {"items: {$ref: '#'}, type: array", "$dynamicAnchor: me, items: {$dynamicRef: '#me'}, type: array"},
		"embedded resource":  {"items: {type: string}", "items: {$ref: 'urn:example:s'}, $defs: {s: {$id: 'urn:example:s', type: string}}"},
		"definition renamed": {"$defs: {a: {type: string}}", "$defs: {b: {type: string}}"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, r := range []*review.Review{diff(t, c[0], c[1]), diff(t, c[1], c[0])} {
				if got := changes(r); got != "" {
					t.Error(got)
				}
			}
		})
	}
}

func TestLargeTaggedUnion(t *testing.T) {
	union := func(variants int, properties string) string {
		branches := make([]string, variants)
		for i := range branches {
			branches[i] = variant(fmt.Sprint("k", i), properties)
		}
		return "oneOf: [" + strings.Join(branches, ", ") + "]"
	}
	if r := diff(t, union(100, ""), union(100, "a: {type: string}")); r.Class() != compat.Compatible {
		t.Errorf("a new property got %s", changes(r))
	}
	if got := changes(diff(t, union(100, ""), union(101, ""))); got != "union-branch-added yes/no" {
		t.Errorf("a new variant got %s", got)
	}
}

func TestLargeUntaggedUnion(t *testing.T) {
	for rule, want := range map[string]string{"true": "field-added z yes/yes", "false": "property-added-to-closed-object z yes/no"} {
		union := func(properties string) string {
			branches := make([]string, 100)
			for i := range branches {
				branches[i] = fmt.Sprintf("{type: object, additionalProperties: %s, required: [p%d], properties: {p%[2]d: {}, %s}}", rule, i, properties)
				properties = ""
			}
			return "oneOf: [" + strings.Join(branches, ", ") + "]"
		}
		if got := changes(diff(t, union(""), union("z: {type: string}"))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// pigeonholes is a schema that admits nothing, which takes exponential work to prove.
func pigeonholes(holes int) string {
	var rules []string
	for pigeon := range holes + 1 {
		var homes []string
		for hole := range holes {
			homes = append(homes, fmt.Sprintf("{required: [p%dh%d]}", pigeon, hole))
			for other := range pigeon {
				rules = append(rules, fmt.Sprintf("{not: {required: [p%dh%d, p%dh%[2]d]}}", pigeon, hole, other))
			}
		}
		rules = append(rules, "{anyOf: ["+strings.Join(homes, ", ")+"]}")
	}
	return "type: object, allOf: [" + strings.Join(rules, ", ") + "]"
}

func TestWorkIsBounded(t *testing.T) {
	hard := pigeonholes(10)
	if r := diff(t, hard, "not: {}"); r.Rulings[0].Directions().Backward != compat.Unknown {
		t.Errorf("a hard question got %s", changes(r))
	}
	beside := func(limit int) string {
		return fmt.Sprintf("required: [hard], properties: {hard: {%s}, a: {maxLength: %d}}", hard, limit)
	}
	if got := changes(diff(t, beside(5), beside(4))); got != "type-narrowed a no/yes" {
		t.Errorf("a break beside a hard question got %s", got)
	}
	for _, twice := range []string{"allOf: [%s, %[1]s]", "anyOf: [%s, %[1]s]", "required: [a, b], properties: {a: %s, b: %[1]s}"} {
		doubling := func(limit int) string {
			definitions := fmt.Sprintf("d0: {type: string, maxLength: %d}", limit)
			for i := range 40 {
				definitions += fmt.Sprintf(", d%d: {%s}", i+1, fmt.Sprintf(twice, fmt.Sprintf("{$ref: '#/$defs/d%d'}", i)))
			}
			return "$ref: '#/$defs/d40', $defs: {" + definitions + "}"
		}
		if r := diff(t, doubling(5), doubling(4)); r.Class() < compat.Risky {
			t.Errorf("%s got %s", twice, changes(r))
		}
	}
}
