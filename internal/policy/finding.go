package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/consumers"
	"github.com/contractbot/contractbot/internal/contract"
)

// Finding is a change as the policy sees it.
type Finding struct {
	*compat.Change
	// ID is the same for the same change, across rebases and unrelated commits.
	ID string
	// Hit are the consumers that it touches.
	Hit []consumers.Reader
	// Escalation says why a change that is not breaking is treated as if it were.
	Escalation string
	// Waiver says why a breaking change needs no gates.
	Waiver   string
	Override *Override
	// Wait is set for a breaking change with no waiver.
	Wait Wait
}

// Severity is the class that the policy treats the change as.
func (f *Finding) Severity() compat.Class {
	if f.Escalation != "" {
		return compat.Breaking
	}
	return f.Class
}

// NeedsGates reports whether the change may merge only through the gates or by
// an override.
func (f *Finding) NeedsGates() bool { return f.Severity() == compat.Breaking && f.Waiver == "" }

func identify(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

func (c *Case) finding(change *compat.Change, exemption string, facts Facts) Finding {
	subject := cmp.Or(c.Before, c.After)
	finding := Finding{
		Change: change,
		ID: identify(strings.ToLower(subject.Name), subject.FullName, fmt.Sprint(subject.PathGeneration()),
			change.Rule.ID, change.Path, change.Old, change.New),
		Hit: consumers.Hit(change, subject, c.Readers),
	}
	if change.Class == compat.Risky {
		finding.Escalation = c.escalation(&finding)
	}
	if finding.Severity() == compat.Breaking {
		finding.Waiver = cmp.Or(exemption, c.waiver(&finding, facts))
	}
	if finding.NeedsGates() {
		finding.Wait = c.wait(&finding, facts)
		if override, ok := facts.Overrides[finding.ID]; ok {
			finding.Override = &override
		}
	}
	return finding
}

func (c *Case) escalation(f *Finding) string {
	for _, reader := range f.Hit {
		if required, below := reader.LetDown(f.Change, &c.Verdict); below && reader.Hidden {
			return "a private consumer requires more"
		} else if below {
			return fmt.Sprintf("%s requires %s (%s)", reader.Name, required.Subject(), required.Terms())
		}
	}
	// Under mode none nothing is promised, so readers have no claim to a name or a meaning.
	misleads := f.Rule.Misleads && c.Mode != contract.None && f.Path != ""
	switch {
	case f.Rule == compat.FixtureBroken:
		return "those records passed on the base"
	case misleads && len(f.Hit) > 0:
		return "it is read by " + consumers.Names(f.Hit, consumers.ByName)
	case c.Settings.BlockRisky.Value:
		return "block_risky is set"
	}
	return ""
}

// exemption says why nothing in the contract blocks, if that is so.
func (c *Case) exemption(facts Facts) string {
	switch {
	case c.Before == nil:
		return ""
	case c.Settings.Copy.Value:
		return "the file is a copy of someone else's contract"
	case c.Before.Status.Value == contract.Draft:
		return "the contract is a draft"
	case c.recent(c.Past.Undone, facts) && !slices.ContainsFunc(c.Changes, func(change compat.Change) bool { return c.claimed(&change) }):
		return "it reverts the version merged on " + Date(c.Past.Undone)
	}
	return ""
}

// waiver says why one finding doesn't block, if it only takes back an addition.
func (c *Case) waiver(f *Finding, facts Facts) string {
	removal := f.Rule == compat.FieldRemoved || f.Rule == compat.ContractRemoved
	if added := c.Past.Added[f.Path]; removal && c.recent(added, facts) && !c.claimed(f.Change) {
		return "it reverts what was added on " + Date(added)
	}
	return ""
}

// recent reports whether a merge can still be reverted.
func (c *Case) recent(merged time.Time, facts Facts) bool {
	return facts.Venue != Local && !merged.IsZero() && facts.Now.Before(merged.Add(c.Settings.RevertWindow.Value))
}

// claimed reports whether a consumer names what a change takes away. One that
// reads everything has not shown that it knows of the new field.
func (c *Case) claimed(change *compat.Change) bool {
	if change.Class < compat.Risky {
		return false
	}
	return slices.ContainsFunc(c.Readers, func(reader consumers.Reader) bool {
		_, letDown := reader.LetDown(change, &c.Verdict)
		names := change.Path != "" && reader.FieldsHit(change, c.Before) != nil
		// A contract's list of its own consumers came with it, and goes with it.
		registered := change.Rule == compat.ContractRemoved && reader.Origin.Kind != consumers.Listed
		return letDown || names || registered
	})
}
