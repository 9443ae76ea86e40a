package sqlddl

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/format/tabular"
)

// script is a file of statements.
type script struct{ path, text string }

func (s script) lexer(dialect tabular.Dialect) *lexer {
	return newLexer(s.text, contract.Pos{File: s.path, Line: 1}, dialect)
}

// skimmed has the short names of what a script is about.
type skimmed struct {
	// It creates relations and types. It amends tables that it doesn't create.
	relations, types, amended []string
	// broken says that it can't be read as far as a table or a view that it seems to have.
	broken bool
}

func altersTable(statement tokens) bool { return statement.startsWith("alter", "table") }

func (s script) skim(dialect tabular.Dialect) skimmed {
	var found skimmed
	created := map[string]bool{}
	l := s.lexer(cmp.Or(dialect, tabular.PostgreSQL))
	for statement := range l.statements() {
		if !statement.at(0).is("create") && !altersTable(statement) {
			continue
		}
		c := newCursor(statement, s.path)
		c.take(kindIndex(statement) + 1)
		c.until(func(_ int, t token) bool { return !t.isAny("if", "not", "exists", "only") })
		name := strings.ToLower(contract.ShortName(strings.Join(c.path("a name"), ".")))
		switch kind := createdKind(statement); {
		case altersTable(statement):
			found.amended = append(found.amended, name)
		case kind.isAny("table", "view"):
			found.relations, created[name] = append(found.relations, name), true
		case kind.isAny("type", "domain"):
			found.types = append(found.types, name)
		}
	}
	if l.problem != nil {
		text := strings.ToLower(s.text)
		found.broken = strings.Contains(text, "create table") || strings.Contains(text, "create view") || strings.Contains(text, "create or replace")
	}
	found.amended = slices.DeleteFunc(found.amended, func(name string) bool { return created[name] })
	return found
}

// reading is the scripts that are replayed together.
type reading struct {
	// lenders count for their types alone, and amenders for their ALTER TABLEs.
	lenders, scripts, amenders []script
}

// schema is what a schema file, or a folder of migrations, comes to.
type schema struct {
	reading
	evidence

	*catalog
	contracts []*contract.Contract

	// readings are the same scripts in other dialects.
	mu       sync.Mutex
	readings map[tabular.Dialect]*schema
}

func (in reading) read() (*schema, *contract.Problem) {
	found, problem := detect(in.scripts)
	if problem != nil {
		return nil, problem
	}
	s, problem := in.readAs(found)
	// SQLite takes MySQL's types and backticks, but quotes strings as the standard does.
	if problem != nil && found.dialect == tabular.MySQL && found.weight < sign && !found.declared.IsSet() {
		found.dialect = tabular.SQLite
		if s, _ = in.readAs(found); s != nil {
			return s, nil
		}
	}
	return s, problem
}

func (in reading) readAs(found evidence) (*schema, *contract.Problem) {
	r := &replay{catalog: newCatalog(), dialect: found.dialect}
	all := func(tokens) bool { return true }
	if problem := r.runAll(in.lenders, all); problem != nil {
		return nil, problem
	}
	r.keepOnlyTypes()
	if problem := r.runAll(in.scripts, all); problem != nil {
		return nil, problem
	}
	// An upgrade script beside a schema file may repeat what that has already.
	r.tentative = true
	if problem := r.runAll(in.amenders, altersTable); problem != nil {
		return nil, problem
	}
	s := &schema{reading: in, evidence: found, catalog: r.catalog}
	s.contracts = newModel(s).contracts()
	return s, nil
}

// in returns the schema as another dialect reads it, or nil if that can't.
func (s *schema) in(dialect tabular.Dialect) *schema {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, tried := s.readings[dialect]; !tried {
		if s.readings == nil {
			s.readings = map[tabular.Dialect]*schema{}
		}
		s.readings[dialect], _ = s.readAs(evidence{clue: clue{dialect: dialect}})
	}
	return s.readings[dialect]
}
