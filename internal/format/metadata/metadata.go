// Package metadata reads what every format says in the same words: owner,
// version, semantics, SLA, quality rules, change management and consumers.
package metadata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/nearest"
)

// Sections are the keys that may stand beside a contract block as well as in it.
var Sections = []string{"semantics", "sla", "quality", "quality_rules", "change_management", "consumers", "fixtures"}

var (
	identityKeys   = []string{"name", "aliases", "version", "status", "owner", "description"}
	annotationKeys = []string{"tags", "id", "title", "domain", "links", "examples"}
)

// Read fills c from a contract block. Beside is the mapping that holds the
// block, where a format lets Sections stand there; otherwise it is nil.
func Read(r *document.Reader, c *contract.Contract, block, beside *document.Node) {
	r.Keys(block, "contract", slices.Concat(identityKeys, annotationKeys, Sections, TermKeys)...)
	section := func(key string) *document.Node {
		inside, outside := block.Get(key), beside.Get(key)
		if inside != nil && outside != nil {
			r.Failf(outside.Pos, "%s is also set on line %d; keep one of them", key, inside.Pos.Line)
		}
		return cmp.Or(inside, outside)
	}

	c.Name = cmp.Or(r.Text(block.Get("name"), "name"), c.Name)
	c.Aliases = append(c.Aliases, r.Texts(block.Get("aliases"), "aliases")...)
	c.Version = document.Parsed(r, block.Get("version"), "version", contract.ParseVersion)
	c.Status = document.Parsed(r, block.Get("status"), "status", ParseStatus)
	c.Owner = owner(r, block.Get("owner"))
	c.Description = document.Stated(block.Get("description"), "description", r.Text)
	c.Notes = document.Notes(block, slices.Concat(identityKeys, Sections, TermKeys)...)

	c.Semantics = semantics(r, section("semantics"))
	c.SLA = SLA(r, section("sla"))
	c.Quality = append(quality(r, section("quality")), quality(r, section("quality_rules"))...)
	management := section("change_management")
	r.Keys(management, "change_management", TermKeys...)
	c.Terms = Terms(r, management).Or(Terms(r, block))
	c.Consumers = Consumers(r, section("consumers"))
	c.Fixtures = r.Texts(section("fixtures"), "fixtures")
}

// ParseStatus reads a status in any letter case.
func ParseStatus(text string) (contract.Status, error) {
	switch strings.ToLower(text) {
	case "active":
		return contract.Active, nil
	case "draft", "proposed", "in development":
		return contract.Draft, nil
	case "deprecated":
		return contract.Deprecated, nil
	case "retired":
		return contract.Retired, nil
	}
	return contract.Active, fmt.Errorf("%q is not draft, active, deprecated or retired%s",
		text, nearest.Hint(text, []string{"draft", "active", "deprecated", "retired"}))
}

func owner(r *document.Reader, n *document.Node) contract.Stated[contract.Owner] {
	return document.Stated(n, "owner", func(n *document.Node, what string) contract.Owner {
		if !n.Is(document.Map) {
			return contract.Owner{Team: strings.Join(r.Texts(n, what), ", ")}
		}
		r.Keys(n, what, "team", "name", "contact", "email", "slack")
		return contract.Owner{
			Team:    r.Text(n.Get("team", "name"), "team"),
			Contact: r.Text(n.Get("contact", "email"), "contact"),
			Slack:   Channel(r, n.Get("slack")),
		}
	})
}

// Channel reads a Slack channel's name or id.
func Channel(r *document.Reader, n *document.Node) string {
	if n.Is(document.Null) && n.Text == "" {
		r.Warnf(n.Pos, `slack is empty; # starts a comment in YAML, so put the channel in quotes: "#name"`)
	}
	return r.Text(n, "slack")
}

func semantics(r *document.Reader, n *document.Node) contract.Semantics {
	r.Keys(n, "semantics", "business_key", "primary_key", "valid_from", "valid_to", "logical_delete")
	column := func(key string) contract.Stated[string] { return document.Stated(n.Get(key), key, r.Text) }
	return contract.Semantics{
		Key:           document.Stated(n.Get("business_key", "primary_key"), "business_key", r.Texts),
		ValidFrom:     column("valid_from"),
		ValidTo:       column("valid_to"),
		LogicalDelete: column("logical_delete"),
	}
}

// TermKeys are the keys that Terms reads.
var TermKeys = []string{"compatibility", "notice_period", "notice_period_days", "deprecation_period", "deprecation_period_days"}

// Terms reads the mode and the periods from a mapping that may hold more.
func Terms(r *document.Reader, n *document.Node) contract.Terms {
	period := func(key string) contract.Stated[time.Duration] {
		spelt, days := n.Get(key), n.Get(key+"_days")
		if spelt != nil && days != nil {
			r.Failf(days.Pos, "%s_days says the same as %s on line %d; keep one of them", key, key, spelt.Pos.Line)
		}
		inDays := func(n *document.Node, what string) time.Duration { return r.DurationIn(n, what, contract.Day) }
		return document.Stated(spelt, key, r.Duration).Or(document.Stated(days, key+"_days", inDays))
	}
	return contract.Terms{
		Mode:        document.Parsed(r, n.Get("compatibility"), "compatibility", contract.ParseMode),
		Notice:      period("notice_period"),
		Deprecation: period("deprecation_period"),
	}
}

// Deprecation reads a field's mark: true, or a text that names the replacement.
func Deprecation(r *document.Reader, n *document.Node) contract.Stated[string] {
	if n.Is(document.Map) {
		return contract.Stated[string]{Value: r.Text(n.Get("reason", "message"), "the reason"), Pos: n.Pos}
	}
	advice := r.Text(n, "deprecated")
	if marked, isBool := document.ParseBool(advice); n.Blank() || isBool && !marked {
		return contract.Stated[string]{}
	} else if isBool {
		advice = ""
	}
	return contract.Stated[string]{Value: advice, Pos: n.Pos}
}
