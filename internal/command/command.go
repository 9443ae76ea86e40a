// Package command finds a /contract command in a comment.
package command

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/contractbot/contractbot/internal/nearest"
)

const prefix = "/contract"

// Command is what someone typed after /contract.
type Command struct {
	// Verb is in lower case, and may be no verb at all.
	Verb string
	// Rest is what follows it, to the end of the paragraph.
	Rest string
}

// Find returns the first line of a comment that starts with /contract. It reads
// the comment as GitHub shows it, so a line that is quoted, in code or in an
// HTML comment is not a command.
func Find(body string) (Command, bool) {
	if !strings.Contains(strings.ToLower(body), "/contra") {
		return Command{}, false
	}
	source := []byte(body)
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		lines := block.Lines()
		for i := range lines.Len() {
			line := lines.At(i)
			words := strings.Fields(string(line.Value(source)))
			if len(words) == 0 || !isPrefix(words[0]) || isLiteral(block, line.Start) {
				continue
			}
			if len(words) == 1 {
				return Command{Verb: "help"}, true
			}
			rest := strings.Fields(body[line.Start:lines.At(lines.Len()-1).Stop])[2:]
			return Command{Verb: strings.ToLower(words[1]), Rest: strings.Join(rest, " ")}, true
		}
	}
	return Command{}, false
}

// isPrefix allows for a slip, such as /contracts, but not for a path.
func isPrefix(word string) bool {
	_, near := nearest.Word(word, []string{prefix})
	return near && strings.LastIndexByte(word, '/') == 0 && len(word) <= len(prefix)+1 && strings.HasPrefix(strings.ToLower(word), "/contra")
}

// isLiteral reports whether an offset is in a code span or an HTML comment,
// either of which may run over lines.
func isLiteral(paragraph ast.Node, offset int) (found bool) {
	holds := func(s text.Segment) bool { return s.Start <= offset && offset < s.Stop }
	_ = ast.Walk(paragraph, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // this visitor never fails
		switch node := node.(type) {
		case *ast.Text:
			found = found || node.Parent().Kind() == ast.KindCodeSpan && holds(node.Segment)
		case *ast.RawHTML:
			found = found || slices.ContainsFunc(node.Segments.Sliced(0, node.Segments.Len()), holds)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// Argument splits Rest into its first word, without any quotes, and the remainder.
func (c Command) Argument() (first, remainder string) {
	for _, quote := range []string{`"`, "`", "'"} {
		if inside, quoted := strings.CutPrefix(c.Rest, quote); quoted {
			first, remainder, _ = strings.Cut(inside, quote)
			return first, strings.TrimSpace(remainder)
		}
	}
	first, remainder, _ = strings.Cut(c.Rest, " ")
	return strings.TrimRight(first, ".,:;"), remainder
}
