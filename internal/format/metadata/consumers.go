package metadata

import (
	"regexp"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
)

var (
	readKeys = []string{"contract", "fields", "requires", "fixtures"}
	handle   = regexp.MustCompile(`^@?[A-Za-z0-9][\w-]{0,99}(/[A-Za-z0-9][\w.-]{0,99})?$`)
)

// Consumers reads a list of consumers, each a mapping or a bare name. A
// consumer of one contract may have a read's keys in place of reads.
func Consumers(r *document.Reader, n *document.Node) []contract.Consumer {
	var consumers []contract.Consumer
	for _, item := range document.OneOrMore(n) {
		if !item.Is(document.Map) {
			if name := r.Text(item, "a consumer"); name != "" {
				consumers = append(consumers, contract.Consumer{Name: name, Reads: []contract.Read{{}}, Pos: item.Pos})
			}
			continue
		}
		r.Keys(item, "a consumer", slices.Concat([]string{"name", "owners", "owner", "slack", "description", "reads"}, readKeys)...)
		consumer := contract.Consumer{
			Name:   r.Required(item, "name", "a consumer"),
			Owners: Handles(r, item.Get("owners", "owner"), "owners"),
			Slack:  Channel(r, item.Get("slack")),
			Pos:    item.Pos,
		}
		for _, entry := range document.OneOrMore(item.Get("reads")) {
			if entry.Is(document.Map) {
				r.Keys(entry, "reads", readKeys...)
				consumer.Reads = append(consumer.Reads, read(r, entry))
			} else {
				consumer.Reads = append(consumer.Reads, contract.Read{Contract: document.Stated(entry, "a contract", r.Text)})
			}
		}
		if consumer.Reads == nil || item.Get(readKeys...) != nil {
			consumer.Reads = append(consumer.Reads, read(r, item))
		}
		consumers = append(consumers, consumer)
	}
	return consumers
}

func read(r *document.Reader, n *document.Node) contract.Read {
	result := contract.Read{
		Contract: document.Stated(n.Get("contract"), "contract", r.Text),
		Requires: requirements(r, n.Get("requires")),
		Fixtures: r.Texts(n.Get("fixtures"), "fixtures"),
	}
	for _, item := range document.OneOrMore(n.Get("fields")) {
		// "fields: a, b" is one piece of text to YAML, and two fields to its writer.
		for path := range strings.SplitSeq(r.Text(item, "each of fields"), ",") {
			if path = strings.TrimSpace(path); path == "*" {
				result.Fields = nil
				return result
			} else if path != "" {
				result.Fields = append(result.Fields, contract.Stated[string]{Value: path, Pos: item.Pos})
			}
		}
	}
	return result
}

// Handles reads GitHub logins and teams, and gives each its @. Nothing else
// gets through, so they are safe to mention.
func Handles(r *document.Reader, n *document.Node, what string) []string {
	var handles []string
	for _, item := range document.OneOrMore(n) {
		if text := r.Text(item, "each of "+what); handle.MatchString(text) {
			handles = append(handles, "@"+strings.TrimPrefix(text, "@"))
		} else {
			r.Warnf(item.Pos, `%q in %s is not a GitHub login or team, and has no effect; write "@login" or "@org/team"`, text, what)
		}
	}
	return handles
}
