package dbt

import (
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
)

var onEveryRow = contract.Level{Value: 1, Stronger: contract.Higher}

// Tolerance implements validate.Tolerant, for an accepted_values test with settings that soften it.
func (r *relation) Tolerance(column string, _ *contract.Type) (contract.Promise, bool) {
	settings := r.leniency[column]
	return contract.Promise{Name: "accepted_values", Level: onEveryRow, Detail: settings.Value, Pos: settings.Pos}, settings.Value != ""
}

// RowRules implements validate.Constrained.
func (r *relation) RowRules() []contract.Promise {
	var rules []contract.Promise
	for _, c := range r.constraints {
		rule := contract.Promise{Name: c.kind, Level: onEveryRow, Detail: c.String(), Pos: c.pos}
		switch {
		case c.kind == notNull, c.kind == primaryKey, c.kind == unique && len(c.columns) == 1:
			continue
		case c.kind == unique:
			rule.Detail = "properties " + strings.Join(c.columns, " and ")
		}
		rules = append(rules, rule)
	}
	return rules
}
