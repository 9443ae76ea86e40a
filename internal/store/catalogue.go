package store

import (
	"context"
	"strings"

	"github.com/contractbot/contractbot/internal/report"
)

// Registered is a contract in the registry.
type Registered struct {
	ID         int64
	Repository Repository
	Path, Name string
	Retired    bool
}

// visibleFrom limits contracts c, of repositories r, to the default branches
// of installation $1, and to its public repositories unless $2.
const visibleFrom = ` JOIN repositories r ON r.id = c.repository
	WHERE r.installation = $1 AND r.active AND c.branch = r.default_branch AND ($2 OR NOT r.private)`

// ContractsNamed returns the contracts that answer, or once answered, to a name
// in any letter case, and that may be shown on a repository.
func (s *Store) ContractsNamed(ctx context.Context, shownOn Repository, name string) ([]Registered, error) {
	return all(ctx, s.reader, func(c *Registered) []any {
		return append([]any{&c.ID, &c.Path, &c.Name, &c.Retired}, c.Repository.columns()...)
	}, `SELECT c.id, c.path, c.name, c.retired, `+repositoryFields+` FROM contract_names n CROSS JOIN contracts c ON c.id = n.contract`+
		visibleFrom+` AND n.name = $3 ORDER BY r.name, c.path, c.id DESC`, shownOn.Installation, shownOn.Private, strings.ToLower(name))
}

// ContractNames lists the names of the contracts that may be shown on a repository.
func (s *Store) ContractNames(ctx context.Context, shownOn Repository) ([]string, error) {
	return all(ctx, s.reader, only[string], `SELECT DISTINCT c.name FROM contracts c`+visibleFrom+` AND NOT c.retired ORDER BY 1`,
		shownOn.Installation, shownOn.Private)
}

// Changelog returns a contract's newest versions, newest first.
func (s *Store) Changelog(ctx context.Context, contract int64, most int) ([]report.LogEntry, error) {
	return all(ctx, s.reader, func(e *report.LogEntry) []any { return []any{asJSON(e)} },
		`SELECT log FROM versions WHERE contract = $1 ORDER BY id DESC LIMIT $2`, contract, most)
}
