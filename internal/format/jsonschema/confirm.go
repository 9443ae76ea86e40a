package jsonschema

import (
	"slices"
	"strings"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/format/jsonschema/valueset"
)

// opinion is what the real validator says of a counterexample.
type opinion uint8

const (
	notAsked opinion = iota
	confirmed
	refuted
)

// The validator has no bounds of its own, so it is asked only within these.
const (
	maxValidatedNodes = 2000
	maxValidatorSteps = 200_000
)

// confirm asks whether a record is valid for the writer and not for the reader.
func confirm(record *valueset.Value, writer, reader *Schema) opinion {
	if !record.Concrete() || !writer.canValidate(record) || !reader.canValidate(record) {
		return notAsked
	}
	parsed, errRecord := validator.UnmarshalJSON(strings.NewReader(record.String()))
	writes, errWriter := writer.Validator()
	reads, errReader := reader.Validator()
	switch {
	case errRecord != nil || errWriter != nil || errReader != nil:
		return notAsked
	case writes.Validate(parsed) == nil && reads.Validate(parsed) != nil:
		return confirmed
	}
	return refuted
}

// canValidate reports whether validating a record takes few enough steps, and
// meets nothing whose meaning is not known.
func (s *Schema) canValidate(record *valueset.Value) bool {
	left := maxValidatorSteps
	var fails func(n *node, v *valueset.Value) bool
	anyFails := func(nodes []*node, v *valueset.Value) bool {
		return slices.ContainsFunc(nodes, func(n *node) bool { return n != nil && fails(n, v) })
	}
	fails = func(n *node, v *valueset.Value) bool {
		if left--; left < 0 || (conjunction{n}).checks("") != nil || anyFails(n.inPlace(), v) {
			return true
		}
		for i, item := range v.Items {
			if anyFails([]*node{n.item(i), n.contains, n.unevaluatedItems}, item) {
				return true
			}
		}
		for name, member := range v.Members {
			if anyFails(append(n.member(name), n.unevaluatedProperties), member) || anyFails([]*node{n.names}, valueset.TextOf(name)) {
				return true
			}
		}
		return false
	}
	return len(s.nodes) <= maxValidatedNodes && s.dynamic == nil && !fails(s.root, record)
}

// secondOpinion withdraws a No that the real validator disagrees with.
func secondOpinion(t compat.Truth, record *valueset.Value, writer, reader *Schema) compat.Truth {
	if t == compat.No && confirm(record, writer, reader) == refuted {
		return compat.Unknown
	}
	return t
}
