package compat

import "github.com/contractbot/contractbot/internal/contract"

// Revise lets a format that knows more than Walk correct the changes so far, or
// drop them. It must not add any while it does.
func (d *Diff) Revise(revise func(change *Change) (keep bool)) {
	changes := d.changes
	d.changes, d.index = nil, nil
	for _, change := range changes {
		if revise(&change) {
			d.Add(change)
		}
	}
}

// Successors maps each old field that stays to the one that it has become, by
// the changes so far.
func (d *Diff) Successors() map[*contract.Field]*contract.Field {
	fields := map[string]*contract.Field{}
	d.After.Schema.Walk(func(path string, field *contract.Field) bool {
		fields[path] = field
		return true
	})
	successors, moved := map[*contract.Field]*contract.Field{}, movesOf(d.changes)
	d.Before.Schema.Walk(func(path string, field *contract.Field) bool {
		if path, stays := moved.successor(path); stays && fields[path] != nil {
			successors[field] = fields[path]
		}
		return true
	})
	return successors
}

// Aside returns how two types differ that are not the two schemas', as if they
// stood at a path. The changes are not added.
func (d *Diff) Aside(resolution Resolution, path string, before, after *contract.Type) []Change {
	aside := &Diff{Before: d.Before, After: d.After}
	newWalker(aside, resolution, map[typePair]bool{}).values(site{path: path, pos: after.Pos, reads: contract.Full}, before, after)
	return aside.changes
}

// Gravity is the class that a change has in the default mode.
func (c *Change) Gravity() Class {
	judged := *c
	judged.Classify(contract.Backward)
	return judged.Class
}
