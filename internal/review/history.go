package review

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/format/formats"
	"github.com/contractbot/contractbot/internal/policy"
	"github.com/contractbot/contractbot/internal/tree"
)

// History knows the versions that a contract has had on the base branch.
type History interface {
	// Versions lists them newest first, starting with the one that is there now.
	Versions(c *contract.Contract) iter.Seq2[Version, error]
}

// Version is a contract as it once was.
type Version struct {
	// Files has the contract's Sources, its own first.
	Files   *tree.Tree
	Sources []string
	Commit  string
	// Merged is when it reached the branch, and Announced when consumers were
	// told of it, if they were.
	Merged, Announced time.Time
	// Found says that it was there already when the record began, at Merged.
	Found bool
}

// Load reads the contract of a name from a version. It returns nil for one that
// can't be read, or that had no such contract.
func (v Version) Load(name string, index *format.Index) (*contract.Contract, error) {
	loaded, err := formats.Known.Snapshot(v.Files, format.Everywhere{}, index).Load(v.Sources)
	own := slices.DeleteFunc(slices.Clone(loaded.Contracts), func(c *contract.Contract) bool { return c.Pos.File != v.Sources[0] })
	for _, candidates := range [][]*contract.Contract{own, loaded.Contracts} {
		if i := slices.IndexFunc(candidates, func(c *contract.Contract) bool { return c.AnswersTo(name) }); i >= 0 {
			return candidates[i], nil
		}
	}
	if len(own) == 1 { // under an earlier name
		return own[0], nil
	}
	return nil, err
}

// past is a version with its contract, which is nil if that can't be read.
type past struct {
	Version
	*contract.Contract
}

// timeline reads a contract's history no further back than it is asked to.
type timeline struct {
	next     func() (Version, error, bool)
	name     string
	index    *format.Index
	versions []past
	// additions has the paths that each version added, once they are asked for.
	additions map[int]map[string]bool
	err       error
}

// at returns the version that is i before the base's, if there is one.
func (t *timeline) at(i int) (past, bool) {
	for len(t.versions) <= i && t.err == nil {
		version, err, ok := t.next()
		if t.err = err; !ok || err != nil {
			break
		}
		p := past{Version: version}
		p.Contract, t.err = version.Load(t.name, t.index)
		t.versions = append(t.versions, p)
	}
	if i >= len(t.versions) {
		return past{}, false
	}
	return t.versions[i], true
}

func (c *comparer) consultHistory() error {
	for _, k := range c.Cases {
		// Where only the settings changed, nothing is removed, reverted or newly unreadable.
		if k.Before == nil || k.After != nil && !c.edited(compat.Pair{Before: k.Before, After: k.After}) {
			continue
		}
		next, stop := iter.Pull2(c.History.Versions(k.Before))
		t := &timeline{next: next, name: k.Before.Name, index: c.Index, additions: map[int]map[string]bool{}}
		if k.After != nil && k.Mode.Promises(contract.Transitive) && slices.ContainsFunc(k.After.Sources, c.isChanged) {
			t.checkEarlier(k)
		}
		if k.Class() >= compat.Risky || versionDropped(k) {
			k.Past = t.past(k)
			if c.loosensFromOutside(k) {
				k.Past.Undone = time.Time{}
			}
		}
		if stop(); t.err != nil {
			return fmt.Errorf("reading the history of %s: %w", k.Before.Name, t.err)
		}
	}
	return nil
}

// loosensFromOutside reports whether the settings file or a move lets more
// through. A contract's history says nothing of those, so they are no revert.
func (c *comparer) loosensFromOutside(k *policy.Case) bool {
	return k.After != nil && (c.settingsChanged || k.Before.Pos.File != k.After.Pos.File) &&
		slices.ContainsFunc(k.Changes, func(change compat.Change) bool { return change.Rule == compat.SettingLoosened })
}

func versionDropped(k *policy.Case) bool {
	return k.After != nil && k.Before.Version.IsSet() && (!k.After.Version.IsSet() || k.After.Version.Value.Less(k.Before.Version.Value))
}

// checkEarlier holds the new version to every earlier one.
func (t *timeline) checkEarlier(k *policy.Case) {
	// This has the changes of disabled rules too, which must not come back under another.
	step := compat.Verdict{Before: k.Before, After: k.After, Mode: k.Mode, Changes: compat.Compare(k.Before, k.After, formats.Known)}
	for i := 0; ; i++ {
		earlier, ok := t.at(i)
		if !ok {
			return
		}
		if earlier.Contract == nil {
			continue
		}
		label := "commit " + earlier.Commit[:min(7, len(earlier.Commit))]
		if stated := earlier.Contract.Version; stated.IsSet() {
			label = "version " + stated.Value.String()
		}
		found := compat.AgainstEarlier(earlier.Contract, label, &step, formats.Known)
		step.Changes = append(step.Changes, found...)
		k.Changes = append(k.Changes, classified(found, k)...)
	}
}

func (t *timeline) past(k *policy.Case) policy.Past {
	result := policy.Past{Added: map[string]time.Time{}, Marks: map[string]policy.Mark{}}
	for _, change := range k.Changes {
		if change.Rule.Removal && k.Before.Deprecates(change.Path) {
			result.Marks[change.Path] = t.mark(change.Path)
		}
	}
	// A record that lags behind the base would date the wrong version.
	current, ok := t.at(0)
	if !ok || current.Found || current.Contract == nil || !alike(current.Contract, k.Before) {
		return result
	}
	if previous, ok := t.at(1); ok && k.After != nil && previous.Contract != nil && restores(previous.Contract, k) {
		result.Undone = current.Merged
	}
	for _, change := range k.Changes {
		if change.Rule.Removal {
			result.Added[change.Path] = t.added(change.Path, current.Merged.Add(-k.Settings.RevertWindow.Value))
		}
	}
	return result
}

// restores reports whether a case takes its contract back to the previous
// version. After a mere rewording, only that version's own number does.
func restores(previous *contract.Contract, k *policy.Case) bool {
	sameNumber := previous.Version.Value.String() == k.After.Version.Value.String()
	return alike(previous, k.After) && (sameNumber || !alike(k.Before, k.After))
}

// alike reports whether two versions differ in wording at most.
func alike(a, b *contract.Contract) bool {
	changes := append(compat.Compare(a, b, formats.Known), compat.CompareTerms(a.Terms, b.Terms, a.Pos)...)
	return !slices.ContainsFunc(changes, func(change compat.Change) bool { return !change.Rule.Wording || change.Rule.Setting })
}

// mark dates the unbroken run of versions that deprecate a path.
func (t *timeline) mark(path string) policy.Mark {
	var mark policy.Mark
	for i := 0; ; i++ {
		p, ok := t.at(i)
		if !ok || p.Contract == nil || !p.Deprecates(path) {
			return mark
		}
		mark = policy.Mark{Since: p.Merged, Announced: p.Announced}
	}
}

// added returns when a path first appeared, or zero if that was not seen, or
// was before horizon. A field that only changed its name was there before.
func (t *timeline) added(path string, horizon time.Time) time.Time {
	for i := 0; ; i++ {
		p, _ := t.at(i) // the caller has read the first, and each round reads the next
		if p.Found || p.Merged.Before(horizon) {
			return time.Time{}
		}
		older, ok := t.at(i + 1)
		switch {
		case !ok:
			return p.Merged
		case older.Contract == nil:
			return time.Time{}
		case t.adds(i, path):
			return p.Merged
		case path != "" && older.Schema.Follow(path) == nil:
			return time.Time{}
		}
	}
}

// adds reports whether version i added a path, or a field that holds it. It and
// the version before must have been read.
func (t *timeline) adds(i int, path string) bool {
	if t.additions[i] == nil {
		t.additions[i] = map[string]bool{}
		for _, change := range compat.Compare(t.versions[i+1].Contract, t.versions[i].Contract, formats.Known) {
			if change.Rule == compat.FieldAdded || change.Rule == compat.RequiredFieldAdded {
				t.additions[i][change.Path] = true
			}
		}
	}
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		if t.additions[i][path[:end]] {
			return true
		}
	}
	return false
}
