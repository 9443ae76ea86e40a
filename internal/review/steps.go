package review

import (
	"iter"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/format/formats"
	"github.com/contractbot/contractbot/internal/policy"
)

// Step is a version of a contract, compared with the one before.
type Step struct {
	compat.Verdict
	Commit string
}

// Steps lists how a contract came to be, newest first. It leaves out versions
// that can't be read, and those in which only the layout changed.
func Steps(history History, c *contract.Contract, index *format.Index) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		var step Step
		for version, err := range history.Versions(c) {
			if err == nil {
				step.Before, err = version.Load(c.Name, index)
			}
			if err != nil {
				yield(Step{}, err)
				return
			}
			if step.Before == nil {
				continue
			}
			if step.After != nil && step.compare() && !yield(step, nil) {
				return
			}
			step = Step{Verdict: compat.Verdict{After: step.Before}, Commit: version.Commit}
		}
		if step.After != nil && step.compare() {
			yield(step, nil)
		}
	}
}

// compare fills in the changes, and reports whether the step is one worth telling of.
func (s *Step) compare() bool {
	k := policy.Case{Verdict: compat.Verdict{Mode: contract.DefaultTerms.Mode.Value}}
	changes := []compat.Change{compat.Added(s.After)}
	if s.Before != nil {
		was, is := s.Before.Or(contract.DefaultTerms), s.After.Or(contract.DefaultTerms)
		k.Mode, changes = was.Mode.Value, append(compat.Compare(s.Before, s.After, formats.Known), compat.CompareTerms(was, is, s.After.Pos)...)
	}
	s.Mode, s.Changes = k.Mode, classified(changes, &k)
	return len(s.Changes) > 0 || s.Before.Version.Value.String() != s.After.Version.Value.String()
}
