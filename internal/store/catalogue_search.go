package store

import (
	"context"
	"fmt"
	"strings"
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

	repository Repository
}

var likeLiteral = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Search returns all the contracts that a query picks, in no order.
func (s *Store) Search(ctx context.Context, sight Sight, q Query) ([]Match, error) {
	conditions, args := "TRUE", []any{}
	require := func(condition, value string) {
		args = append(args, value)
		conditions += " AND " + fmt.Sprintf(condition, len(args))
	}
	contains := func(text string) { require(`c.words LIKE $%d ESCAPE '\'`, "%"+likeLiteral.Replace(text)+"%") }
	for _, word := range q.Words {
		contains(searchable(word))
	}
	for kind, value := range map[string]string{ownerWord: q.Owner, tagWord: q.Tag} {
		if value != "" {
			contains(kind + searchable(value) + "\n")
		}
	}
	if q.Repository != "" {
		require(`LOWER(r.owner || '/' || r.name) = $%d`, searchable(q.Repository))
	}
	found, err := all(ctx, s.reader, func(m *Match) []any {
		return []any{&m.ID, &m.Name, &m.Retired, &m.repository.ID, &m.repository.Installation, &m.repository.Private}
	}, `SELECT c.id, c.name, c.retired, r.id, r.installation, r.private FROM contracts c`+onDefaultBranch+`WHERE `+conditions, args...)
	return within(sight, found, func(m *Match) *Repository { return &m.repository }), err
}
