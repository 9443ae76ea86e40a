package review

import (
	"slices"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/policy"
)

// compareShared judges an edit to the organisation's settings, which bears on
// contracts that are in other repositories. A contract that has no file stands
// in for them, wherever the settings single one out.
func (c *comparer) compareShared() {
	if !c.Rules.Shared || !c.settingsChanged {
		return
	}
	top := c.settingsPos(contract.Pos{File: policy.Paths[0], Line: 1})
	others := &contract.Contract{Name: "every repository", Format: "settings", Pos: top, Schema: &contract.Type{}}
	k := &policy.Case{Verdict: compat.Verdict{Before: others, After: others, Mode: contract.Backward}, Settings: c.judging.Top()}
	for _, path := range append([]string{"anywhere"}, slices.Concat(c.baseline.Patterns(), c.next.Patterns())...) {
		changes := policy.CompareSettings(c.baseline.ForPath(path), c.next.ForPath(path), c.Rules.DefaultBranch, top)
		if !c.baseline.Ignores(path) && c.next.Ignores(path) || c.baseline.Includes(path) && !c.next.Includes(path) {
			changes = append(changes, compat.Change{Rule: compat.SettingLoosened, New: path, Pos: top, Summary: "contracts in " + path + " are no longer looked for"})
		}
		for _, change := range changes {
			if !slices.ContainsFunc(k.Changes, func(known compat.Change) bool { return known.Edit() == change.Edit() }) {
				k.Changes = append(k.Changes, change)
			}
		}
	}
	if k.Changes = classified(k.Changes, k); len(k.Changes) > 0 {
		c.Cases = append(c.Cases, k)
	}
}
