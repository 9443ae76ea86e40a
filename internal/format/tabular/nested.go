package tabular

import (
	"regexp"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
)

// maxNesting is far deeper than any real type, and bounds the recursion.
const maxNesting = 100

var (
	listSuffix = regexp.MustCompile(`(?i)(?: ?\[\]| array)$`)
	container  = regexp.MustCompile(`(?i)^(array|list|map|struct|record|object|row) ?[<(](.*)[>)]$`)
	member     = regexp.MustCompile("^(`[^`]+`|\"[^\"]+\"|[^ :<(]+) ?[: ] ?(.+)$")
	remark     = regexp.MustCompile(`(?i) (?:comment ?(?:'[^']*'|"[^"]*")|options ?\([^()]*\))$`)
	notNull    = regexp.MustCompile(`(?i) not null$`)
)

// nested reads a type that holds others. It returns nil for any other.
func (d Dialect) nested(spelling string, pos contract.Pos) *contract.Type {
	if !strings.ContainsAny(spelling, "<([ ") {
		return nil
	}
	if suffix := listSuffix.FindString(spelling); suffix != "" && len(spelling) < maxNesting*len(suffix) {
		return ListOf(d.Parse(strings.TrimSuffix(spelling, suffix), pos))
	}
	found := container.FindStringSubmatch(spelling)
	if found == nil {
		return nil
	}
	switch name, parts := strings.ToLower(found[1]), splitMembers(found[2]); {
	case parts == nil:
	case name == "array" || name == "list":
		if len(parts) == 1 {
			return ListOf(d.Parse(notNull.ReplaceAllString(parts[0], ""), pos))
		}
	case name == "map":
		if len(parts) == 2 {
			return MapOf(d.Parse(parts[0], pos), d.Parse(notNull.ReplaceAllString(parts[1], ""), pos))
		}
	default:
		return d.record(name, parts, pos)
	}
	return nil
}

// ListOf returns the type of an array.
func ListOf(items *contract.Type) *contract.Type {
	return &contract.Type{Kind: contract.Array, Spelling: "array", Items: items, Pos: items.Pos}
}

// MapOf returns the type of a map.
func MapOf(keys, values *contract.Type) *contract.Type {
	return &contract.Type{Kind: contract.Map, Spelling: "map", Keys: keys, Items: values, Pos: keys.Pos}
}

func (d Dialect) record(spelling string, members []string, pos contract.Pos) *contract.Type {
	t := &contract.Type{Kind: contract.Record, Spelling: spelling}
	for _, text := range members {
		found := member.FindStringSubmatch(remark.ReplaceAllString(text, ""))
		if found == nil {
			return nil
		}
		// The databases that have this form match members in any letter case.
		name := strings.ToLower(strings.Trim(found[1], "`\""))
		if t.Field(name) != nil {
			return nil
		}
		nullable := !notNull.MatchString(found[2])
		t.Fields = append(t.Fields, &contract.Field{
			Name: name, Type: d.Parse(notNull.ReplaceAllString(found[2], ""), pos), Pos: pos, Nullable: nullable, Optional: nullable,
		})
	}
	return t
}

// splitMembers cuts at the commas that are in no brackets or quotes. It returns
// nil if those don't pair up, or are nested too deep.
func splitMembers(text string) []string {
	var members []string
	var quote rune
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '<' || r == '(':
			depth++
		case r == '>' || r == ')':
			depth--
		case r == ',' && depth == 0:
			members, start = append(members, strings.TrimSpace(text[start:i])), i+1
		}
		if depth < 0 || depth > maxNesting {
			return nil
		}
	}
	if depth != 0 || quote != 0 {
		return nil
	}
	return append(members, strings.TrimSpace(text[start:]))
}
