package tabular

import (
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
)

var (
	// logicalKinds has what Avro's logical types mean, by their first word.
	logicalKinds = map[string]contract.Kind{
		"decimal": contract.Decimal, "uuid": contract.UUID, "date": contract.Date,
		"time": contract.Time, "timestamp": contract.Timestamp, "local": contract.Timestamp,
	}
	unitDigits = map[string]int{"milliseconds": 3, "microseconds": 6, "nanoseconds": 9}
)

// decode returns the column type that a logical type encodes, where the other
// version has such a column: the contract has moved to or from Avro.
func decode(t, other *contract.Type) *contract.Type {
	word, _, _ := strings.Cut(strings.ReplaceAll(t.Logical, "(", "-"), "-")
	kind, known := logicalKinds[word]
	if !known || t.Kind == contract.Other || other.Kind != kind {
		return t
	}
	column := &contract.Type{Kind: kind, Spelling: t.String(), Pos: t.Pos, Precision: t.Precision, Scale: t.Scale, Timezone: t.Timezone}
	// Avro must choose a unit, which says nothing new of a column that states no precision.
	if kind != contract.Decimal && other.Precision != 0 {
		column.Precision = unitDigits[t.Unit]
	}
	return column
}
