package dbt

import "github.com/contractbot/contractbot/internal/contract"

// Tolerance implements validate.Tolerant, for an accepted_values test with settings that soften it.
func (r *relation) Tolerance(column string, _ *contract.Type) (contract.Promise, bool) {
	settings := r.leniency[column]
	everyRow := contract.Level{Value: 1, Stronger: contract.Higher}
	return contract.Promise{Name: "accepted_values", Level: everyRow, Detail: settings.Value, Pos: settings.Pos}, settings.Value != ""
}
