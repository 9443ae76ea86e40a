package plain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

// start is two lines that begin a contract.
const start = "contract: {name: t}\nschema:\n"

func TestErrorsNameTheirLine(t *testing.T) {
	const whole = start + "- {name: a, type: int}\n"
	reviewtest.CheckErrors(t, "t.yaml", map[string]string{
		start:                                "1: the contract has no schema",
		"contract: {version: 1}\nschema: []": "1: the contract has no name",
		"schema: []\ncontract: {name: t, version: two}":       `2: version: "two" is not a version`,
		"schema: []\ncontract: {name: t, status: activ}":      `2: status: "activ" is not draft, active, deprecated or retired; did you mean "active"?`,
		start + "- {name: a}":                                 `3: the field "a" has no type`,
		start + "- a":                                         "3: a field must be a mapping",
		start + "- {name: a, type: int, required: sure}":      "3: required must be true or false",
		start + "- {name: a, type: int, maximum: 1e99999}":    "3: maximum must be a number",
		start + "- {name: a, type: decimal, precision: 1e99}": "3: precision must be a whole number",
		start + "- {name: a, type: int, items: int}":          `3: the field "a" has items, so its type must be array`,
		start + "  file: ../../outside.avsc":                  "3: file must be a path inside the repository",
		start + "  file: absent.avsc":                         "3: there is no schema at absent.avsc",
		whole + "- {name: a, type: int}":                      `4: there is already a field "a" on line 3`,
		whole + "sla: {freshness: 5}":                         `4: freshness: "5" is not a duration`,
		whole + "sla: {availability: '0,99'}":                 "4: availability must be a number",
		whole + "quality: [{field: a}]":                       "4: a quality rule has no assertion",
	})
}

func TestSlipsAreWarnings(t *testing.T) {
	for text, want := range map[string]string{
		"- {name: a, type: int, requird: true}":                           `did you mean "required"?`,
		"- {name: a, type: strng}":                                        `did you mean "string"?`,
		"- {name: total, type: int}\nquality: [{field: totl, rule: x}]":   `did you mean "total"?`,
		"- {name: a, type: int}\nsla: {availability: 99.9}":               "read as 99.9%",
		"- {name: a, type: int}\nconsumers: [{name: b, owners: ['a b']}]": "not a GitHub login",
	} {
		warnings := reviewtest.Diff(t, nil, reviewtest.Files{"t.yaml": start + text}).Warnings
		if len(warnings) != 1 || !strings.Contains(warnings[0].Message, want) {
			t.Errorf("%s: got %v, want %s", text, warnings, want)
		}
	}
}

func TestSidecarGivesASchemaItsMetadata(t *testing.T) {
	side := func(freshness string) reviewtest.Files {
		return reviewtest.Files{"a.avsc": `"int"`, "a.contract.yaml": start + "  file: a.avsc\nsla: {freshness: " + freshness + "}"}
	}
	r := reviewtest.Diff(t, side("1m"), side("1h"))
	if got := reviewtest.Changes(r); !slices.Equal(got, []string{"risky sla-weakened  a.contract.yaml:4"}) || r.Rulings[0].After.Name != "t" {
		t.Errorf("got %q for %s", got, r.Rulings[0].After.Name)
	}
}

func FuzzYAML(f *testing.F) {
	reviewtest.Fuzz(f, "t.yaml", `contract: {name: t, version: 1.2, owner: {team: x}}
schema:
  fields:
  - &a {name: a, type: "decimal(9,2)", unit: g, minimum: 0, default: 1}
  - {<<: *a, name: b, aliases: [c], enum: [1, 2]}
  - {name: d, type: map, keys: int, values: {items: {fields: [*a]}}}
semantics: {business_key: [a], valid_to: d.a}
quality: [{field: a, rule: x, threshold: 9%, min: 1}]
sla: {latency_seconds: 1, throughput: {min_events_per_day: 2}}
consumers: [x, {name: y, fields: a, requires: {not_null: a}}]
`)
}
