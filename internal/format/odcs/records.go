package odcs

import "github.com/contractbot/contractbot/internal/contract"

// Tolerance implements validate.Tolerant, for a validValues rule that lets some rows fail.
func (t *table) Tolerance(_ string, of *contract.Type) (contract.Promise, bool) {
	d := t.declarations[of]
	if d == nil || d.tolerance.Covers(faultless(validValues)) {
		return contract.Promise{}, false
	}
	return d.tolerance, true
}
