package sqlddl

import (
	"iter"
	"slices"
	"strings"
)

// statements visits each one up to the end of the text, or to the lexer's problem.
func (l *lexer) statements() iter.Seq[tokens] {
	return func(yield func(tokens) bool) {
		for l.rest != "" {
			statement := l.statement()
			if l.problem != nil || len(statement) > 0 && !yield(statement) {
				return
			}
			if statement.at(0).is("copy") && statement.find("from", "stdin") > 0 {
				l.skipRows()
			}
		}
	}
}

func (l *lexer) statement() tokens {
	var statement tokens
	var body routineBody
	for {
		t := l.next()
		switch {
		case t.kind == endToken, t.is(boundary), t.is(";") && !body.holdsSemicolon(statement):
			return statement
		case len(statement) == 0 && t.is("delimiter") && strings.TrimSpace(l.line()) != "":
			l.delimiter = strings.Fields(l.take(len(l.line())))[0]
		default:
			statement = append(statement, t)
		}
	}
}

// skipRows passes over the data that follows COPY in a dump.
func (l *lexer) skipRows() {
	if end := strings.Index(l.rest, "\n\\."); end >= 0 {
		l.take(end)
	}
}

var (
	routineKinds = words("function procedure trigger event task rule")
	// These follow an END that closes neither a BEGIN nor a CASE.
	loopKinds = words("if loop while repeat for")
)

// routineBody tracks the blocks that are open in a routine whose body is not a string.
type routineBody struct {
	read, depth int
}

// holdsSemicolon reports whether a semicolon after these tokens is inside their routine's body.
func (b *routineBody) holdsSemicolon(statement tokens) bool {
	if b.read == 0 && (!statement.at(0).is("create") || !createdKind(statement).in(routineKinds)) {
		return false
	}
	for ; b.read < len(statement); b.read++ {
		t, previous, next := statement[b.read], statement.at(b.read-1), statement.at(b.read+1)
		switch b.depth += t.nesting(); {
		case previous.isAny(".", "end") && !t.is("end"):
		case t.is("case"), t.is("begin") && !previous.isAny("(", ","):
			b.depth++
		case t.is("end") && !next.in(loopKinds) && !previous.is("."):
			b.depth--
		}
	}
	return b.depth > 0
}

// modifiers may stand between CREATE, ALTER or DROP and the kind of object.
var modifiers = words(`or replace alter refresh global local temp temporary unlogged foreign external transient volatile
	secure recursive materialized dynamic hybrid iceberg snapshot streaming live unique constraint aggregate force online ignore`)

// kindIndex returns where a CREATE, ALTER or DROP says what kind of object it is about.
func kindIndex(statement tokens) int {
	i := 1
	for statement.at(i).in(modifiers) {
		i++
	}
	if !statement.at(i).isAny("algorithm", "definer", "sql") {
		return i
	}
	// MySQL's options have values, and a definer's may be of several tokens.
	n := slices.IndexFunc(statement[i:], func(t token) bool { return t.is("view") || t.in(routineKinds) })
	return i + max(n, 0)
}

// createdKind returns the word for the kind of object that a statement is about.
func createdKind(statement tokens) token {
	i := kindIndex(statement)
	if statement.at(i).is("table") && statement.at(i+1).is("function") && statement.at(i+2).isName() {
		i++
	}
	return statement.at(i)
}
