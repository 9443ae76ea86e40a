package sqlddl

import (
	"cmp"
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

// creations skims a script for the short names of what it creates. It is broken
// if it can't be read as far as a table or a view that it seems to have.
func (s script) creations(dialect tabular.Dialect) (relations, types []string, broken bool) {
	l := s.lexer(cmp.Or(dialect, tabular.PostgreSQL))
	for statement := range l.statements() {
		if !statement.at(0).is("create") {
			continue
		}
		c := newCursor(statement, s.path)
		c.take(kindIndex(statement) + 1)
		c.accept("if", "not", "exists")
		name := strings.ToLower(contract.ShortName(strings.Join(c.path("a name"), ".")))
		switch kind := createdKind(statement); {
		case kind.isAny("table", "view"):
			relations = append(relations, name)
		case kind.isAny("type", "domain"):
			types = append(types, name)
		}
	}
	if l.problem != nil {
		text := strings.ToLower(s.text)
		broken = strings.Contains(text, "create table") || strings.Contains(text, "create view") || strings.Contains(text, "create or replace")
	}
	return relations, types, broken
}

// schema is what a schema file, or a folder of migrations, comes to.
type schema struct {
	// lenders count for their types alone.
	lenders, scripts []script
	evidence

	*catalog
	contracts []*contract.Contract

	// readings are the same scripts in other dialects.
	mu       sync.Mutex
	readings map[tabular.Dialect]*schema
}

func read(lenders, scripts []script) (*schema, *contract.Problem) {
	found, problem := detect(scripts)
	if problem != nil {
		return nil, problem
	}
	return readAs(found, lenders, scripts)
}

func readAs(found evidence, lenders, scripts []script) (*schema, *contract.Problem) {
	r := &replay{catalog: newCatalog(), dialect: found.dialect}
	if problem := r.runAll(lenders); problem != nil {
		return nil, problem
	}
	r.keepOnlyTypes()
	if problem := r.runAll(scripts); problem != nil {
		return nil, problem
	}
	s := &schema{lenders: lenders, scripts: scripts, evidence: found, catalog: r.catalog}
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
		s.readings[dialect], _ = readAs(evidence{clue: clue{dialect: dialect}}, s.lenders, s.scripts)
	}
	return s.readings[dialect]
}
