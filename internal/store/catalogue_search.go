package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Query picks contracts. All that is set must hold, in any letter case.
type Query struct {
	// Each of Words must be part of a name, an owner, a tag or a field's path.
	Words []string
	// These must be whole. Repository is owner/name.
	Owner, Tag, Repository string
}

// Match is as little of a contract as it takes to rank it.
type Match struct {
	ID      int64
	Name    string
	Retired bool
}

// Search returns all the contracts that a query picks, by name, and the newer of two namesakes first.
func (s *Store) Search(ctx context.Context, sight Sight, q Query) ([]Match, error) {
	repos, err := all(ctx, s.reader, (*Repository).columns, `SELECT `+repositoryFields+` FROM repositories r WHERE active`)
	if err != nil {
		return nil, err
	}
	branches, searched := map[int64]string{}, map[int64]bool{}
	for _, r := range repos {
		branches[r.ID], searched[r.ID] = r.DefaultBranch, sight(r) && (q.Repository == "" || strings.EqualFold(q.Repository, r.FullName()))
	}
	entries, err := s.directory.current(ctx, s, branches)

	var parts []string
	for _, word := range q.Words {
		parts = append(parts, searchable(word))
	}
	for kind, value := range map[string]string{ownerWord: q.Owner, tagWord: q.Tag} {
		if value != "" {
			parts = append(parts, kind+searchable(value)+"\n")
		}
	}
	var matches []Match
	for _, e := range entries {
		if searched[e.repository] && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(e.words, part) }) {
			matches = append(matches, e.Match)
		}
	}
	return matches, err
}

// directory keeps every contract's words in memory, so that a search needn't
// read a row for each. It knows nothing of who may see what.
type directory struct {
	mu      sync.Mutex
	entries []directoryEntry
	// What it was read at. No contract changes without one of these, on any replica.
	stamp    [2]int64
	branches map[int64]string
}

type directoryEntry struct {
	Match
	repository int64
	words      string
}

// current returns the entries, read again if the registry or a default branch has changed.
func (d *directory) current(ctx context.Context, s *Store, branches map[int64]string) ([]directoryEntry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	stamp, errStamp := one(ctx, s.reader, func(n *[2]int64) []any { return []any{&n[0], &n[1]} },
		`SELECT (SELECT COALESCE(MAX(id), 0) FROM versions), (SELECT COUNT(*) FROM listings)`)
	if errStamp == nil && stamp == d.stamp && maps.Equal(branches, d.branches) {
		return d.entries, nil
	}
	entries, err := all(ctx, s.reader, func(e *directoryEntry) []any { return []any{&e.ID, &e.Name, &e.Retired, &e.repository, &e.words} },
		`SELECT c.id, c.name, c.retired, c.repository, c.words FROM contracts c`+onDefaultBranch)
	if err := errors.Join(errStamp, err); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b directoryEntry) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(b.ID, a.ID))
	})
	d.entries, d.stamp, d.branches = entries, stamp, branches
	return entries, nil
}
