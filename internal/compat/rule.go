package compat

import (
	"maps"
	"slices"
)

// Rule is one kind of change. Its ID is a public name that never changes.
type Rule struct {
	ID string
	// Class is the least that such a change is. A failing direction raises it.
	Class Class
	// Effect and Harm apply where no direction fails outright.
	Effect Effect
	Harm   string

	Meaning, Example, Fix string

	// Wording marks a change that no consumer needs to hear of.
	Wording bool
	// Removal marks a change that takes away a name that consumers use, and
	// that a deprecation should therefore precede.
	Removal bool
	// Misleads marks a risky change that is breaking for whoever is known to read the field.
	Misleads bool
	// Setting marks a change to the rules rather than to the data.
	Setting bool
}

var rules = map[string]*Rule{}

// define enters a rule in the table.
func define(rule Rule) *Rule {
	if rules[rule.ID] != nil {
		panic("compat: two rules are called " + rule.ID)
	}
	rules[rule.ID] = &rule
	return &rule
}

// RuleIDs lists every rule, sorted.
func RuleIDs() []string { return slices.Sorted(maps.Keys(rules)) }

// RuleByID returns a rule, or nil.
func RuleByID(id string) *Rule { return rules[id] }
