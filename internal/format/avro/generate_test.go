package avro_test

import (
	"encoding/json"
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// shape is a random schema. A named one that is held twice is one type.
type shape struct {
	kind, name, alias string
	size              int
	symbols           []string
	fallback          bool
	fields            []member
	// inner are a union's branches, or the one type in an array or a map.
	inner []*shape
}

type member struct {
	name, alias string
	shape       *shape
	optional    bool
}

var primitiveKinds = []string{"int", "long", "float", "double", "string", "bytes", "boolean"}

// generator draws schemas, and edits of them.
type generator struct {
	*rapid.T
	names int
	// named are the types that are complete, and so may be used again.
	named []*shape
}

func (g *generator) upTo(n int) int { return rapid.IntRange(0, n).Draw(g.T, "n") }
func (g *generator) flip() bool     { return rapid.Bool().Draw(g.T, "flip") }

func pick[T any](g *generator, items []T) T { return items[g.upTo(len(items)-1)] }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) record(depth int) *shape {
	s := &shape{kind: "record", name: g.fresh("R")}
	for range 1 + g.upTo(3) {
		s.fields = append(s.fields, g.member(depth))
	}
	return s
}

func (g *generator) member(depth int) member {
	return member{name: g.fresh("f"), shape: g.shape(depth - 1), optional: g.flip()}
}

func (g *generator) shape(depth int) *shape {
	if g.upTo(2) < 2 {
		return g.branch(depth)
	}
	union := &shape{kind: "union"}
	if g.flip() {
		union.inner = []*shape{{kind: "null"}}
	}
	for range 1 + g.upTo(2) {
		union.inner = append(union.inner, g.branch(depth))
	}
	return union
}

func (g *generator) branch(depth int) *shape {
	var s *shape
	switch choice := g.upTo(7); {
	case choice == 2:
		s = &shape{kind: "enum", name: g.fresh("E"), symbols: []string{"A", "B", "C"}[:1+g.upTo(2)], fallback: g.flip()}
	case choice == 3:
		s = &shape{kind: "fixed", name: g.fresh("X"), size: 1 + g.upTo(1)}
	case choice == 4 && depth > 0:
		s = g.record(depth)
	case choice == 5 && depth > 0:
		return &shape{kind: pick(g, []string{"array", "map"}), inner: []*shape{g.shape(depth - 1)}}
	case choice == 6 && g.named != nil:
		return pick(g, g.named)
	default:
		return &shape{kind: pick(g, primitiveKinds)}
	}
	g.named = append(g.named, s)
	return s
}

// edited returns a copy of a schema with a few random edits.
func (g *generator) edited(root *shape) *shape {
	var all []*shape
	copies := map[*shape]*shape{}
	var clone func(*shape) *shape
	clone = func(s *shape) *shape {
		if copies[s] == nil {
			c := *s
			c.fields, c.inner, c.symbols = slices.Clone(s.fields), slices.Clone(s.inner), slices.Clone(s.symbols)
			copies[s], all = &c, append(all, &c)
			for i := range c.fields {
				c.fields[i].shape = clone(c.fields[i].shape)
			}
			for i := range c.inner {
				c.inner[i] = clone(c.inner[i])
			}
		}
		return copies[s]
	}
	root = clone(root)
	for range 1 + g.upTo(2) {
		g.named = nil // or an edit could make a type hold itself
		g.edit(pick(g, all))
	}
	return root
}

func (g *generator) edit(s *shape) {
	switch {
	case s.name != "" && g.upTo(4) == 4:
		if g.flip() {
			s.alias = s.name
		}
		s.name = g.fresh("N")
	case s.kind == "record":
		g.editRecord(s)
	case s.kind == "fixed":
		s.size++
	case s.kind == "enum" && g.flip():
		s.fallback = !s.fallback
	case s.kind == "enum":
		s.symbols = append(s.symbols[:1+g.upTo(len(s.symbols)-1)], g.fresh("S"))[g.upTo(1):]
	case s.kind == "union" && len(s.inner) > 1 && g.flip():
		i := g.upTo(len(s.inner) - 1)
		s.inner = slices.Delete(s.inner, i, i+1)
	case s.kind == "union":
		s.inner = append(s.inner, g.branch(1))
	case s.inner != nil:
		s.inner[0] = g.shape(1)
	default:
		s.kind = pick(g, primitiveKinds)
	}
}

func (g *generator) editRecord(s *shape) {
	i := g.upTo(len(s.fields) - 1)
	switch field := &s.fields[i]; g.upTo(6) {
	case 0:
		s.fields = slices.Insert(s.fields, i, g.member(1))
	case 1:
		if len(s.fields) > 1 {
			s.fields = slices.Delete(s.fields, i, i+1)
		}
	case 2:
		field.optional = !field.optional
	case 3:
		field.name = g.fresh("f")
	case 4:
		field.alias, field.name = field.name, g.fresh("f")
	case 5:
		if field.shape.kind != "union" {
			field.shape = &shape{kind: "union", inner: []*shape{pick(g, []*shape{{kind: "null"}, g.branch(0)}), field.shape}}
		}
	default:
		slices.Reverse(s.fields)
	}
}

// label is what a union knows a branch by.
func (s *shape) label() string {
	if s.name != "" {
		return s.name
	}
	return s.kind
}

// branches leaves out those that repeat a type, which Avro forbids.
func (s *shape) branches() []*shape {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(s.inner), func(branch *shape) bool {
		again := seen[branch.label()]
		seen[branch.label()] = true
		return again
	})
}

func (s *shape) text(indent string) string {
	text, err := json.MarshalIndent(s.schema(map[*shape]bool{}), "", indent)
	if err != nil {
		panic(err)
	}
	return string(text)
}

type object = map[string]any

func (s *shape) schema(defined map[*shape]bool) any {
	if s.name != "" && defined[s] {
		return s.name
	}
	defined[s] = true
	named := withAlias(object{"type": s.kind, "name": s.name}, s.alias)
	switch s.kind {
	case "record":
		var fields []object
		for _, f := range s.fields {
			field := withAlias(object{"name": f.name, "type": f.shape.schema(defined)}, f.alias)
			if f.optional {
				field["default"] = f.shape.zero()
			}
			fields = append(fields, field)
		}
		named["fields"] = fields
	case "enum":
		if named["symbols"] = s.symbols; s.fallback {
			named["default"] = s.symbols[0]
		}
	case "fixed":
		named["size"] = s.size
	case "array":
		return object{"type": "array", "items": s.inner[0].schema(defined)}
	case "map":
		return object{"type": "map", "values": s.inner[0].schema(defined)}
	case "union":
		var branches []any
		for _, branch := range s.branches() {
			branches = append(branches, branch.schema(defined))
		}
		return branches
	default:
		return s.kind
	}
	return named
}

func withAlias(o object, alias string) object {
	if alias != "" {
		o["aliases"] = []string{alias}
	}
	return o
}

// zero is a default that fits.
func (s *shape) zero() any {
	switch s.kind {
	case "record":
		value := object{}
		for _, f := range s.fields {
			value[f.name] = f.shape.zero()
		}
		return value
	case "enum":
		return s.symbols[0]
	case "fixed":
		return fmt.Sprintf("%0*d", s.size, 0)
	case "union":
		return s.inner[0].zero()
	}
	return object{
		"array": []any{}, "map": object{}, "string": "", "bytes": "", "boolean": false, "int": 0, "long": 0, "float": 0, "double": 0,
	}[s.kind]
}
