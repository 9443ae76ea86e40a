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

// Widest implements validate.Vague. A logical type alone gives an integer no
// width, and in ODCS 3.0 a date may have a time.
func (t *table) Widest(of *contract.Type) *contract.Type {
	d := t.declarations[of]
	if d == nil || len(d.types) != 1 || d.types[logicalKey] == nil {
		return of
	}
	wider := *of
	switch {
	case of.Spelling == "integer":
		wider.Bits = 0
	case of.Kind == contract.Date && t.vagueDates:
		day := *of
		wider.Kind, wider.Spelling = contract.Timestamp, "timestamp"
		return &contract.Type{Kind: contract.Union, Pos: of.Pos, Branches: []*contract.Type{&day, &wider}}
	}
	return &wider
}
