package metadata

import (
	"slices"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
)

var (
	blockKeys = []string{"contract", "contractbot"}
	looseKeys = slices.Concat(Sections, []string{"aliases"})
	// EmbeddedKeys are the keys that Embedded reads.
	EmbeddedKeys = slices.Concat(blockKeys, looseKeys, TermKeys)
)

// Embedded lays over c what a mapping that is shared with other tools says in our
// words, such as dbt's meta: a whole block under contract, or its sections and
// terms on their own. A section on its own may be another tool's, so one that
// can't be read is only warned about.
func Embedded(r *document.Reader, c *contract.Contract, shared *document.Node) {
	lay := func(read *contract.Contract) {
		c.Metadata, c.Aliases = read.Over(c.Metadata), slices.Concat(c.Aliases, read.Aliases)
	}
	for _, entry := range shared.Fields() {
		if !slices.Contains(looseKeys, entry.Key) {
			continue
		}
		var section contract.Contract
		lenient := &document.Reader{}
		Read(lenient, &section, &document.Node{Kind: document.Map, Entries: []document.Entry{entry}}, nil)
		switch problem := lenient.Problem; {
		case problem == nil:
			r.Warnings = append(r.Warnings, lenient.Warnings...)
			lay(&section)
		case entry.Key == "change_management":
			r.Failf(problem.Pos, "%s", problem.Message)
		default:
			r.Warnf(problem.Pos, "%s has no effect: %s", entry.Key, problem.Message)
		}
	}
	c.Terms = Terms(r, shared).Or(c.Terms)
	if block := shared.Get(blockKeys...); block.Is(document.Map) {
		var whole contract.Contract
		if Read(r, &whole, block, nil); whole.Name != "" {
			whole.Aliases = append(whole.Aliases, whole.Name)
		}
		lay(&whole)
	}
}
