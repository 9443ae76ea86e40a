package compat

import "strings"

// moves are the renames and removals of fields, by their old paths.
type moves map[string]*Change

func movesOf(changes []Change) moves {
	moved := moves{}
	for i, change := range changes {
		if change.Rule == FieldRemoved || change.Rule == FieldRenamed || change.Rule == FieldRenamedWithAlias || change.Rule == RenamedUnderNumber {
			moved[change.Path] = &changes[i]
		}
	}
	return moved
}

// successor returns the path that an old field has in the new version, and
// whether it has one.
func (m moves) successor(path string) (string, bool) {
	renamed := path
	// From the field up to the root, so that what is left of the path is still the old one.
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		switch change, moved := m[path[:end]]; {
		case !moved:
		case change.Rule == FieldRemoved:
			return path, false
		case strings.HasPrefix(renamed, change.Path):
			renamed = change.newPath() + renamed[end:]
		}
	}
	return renamed, true
}

// newPath is where a rename leaves its field.
func (c *Change) newPath() string { return strings.TrimSuffix(c.Path, c.Old) + c.New }
