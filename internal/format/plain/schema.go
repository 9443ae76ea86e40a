package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format/metadata"
	"github.com/contractbot/contractbot/internal/format/tabular"
	"github.com/contractbot/contractbot/internal/nearest"
)

var (
	typeKeys = []string{
		"type", "fields", "items", "keys", "values", "precision", "scale", "enum", "validValues", "pattern", "format",
		"minimum", "maximum", "exclusive_minimum", "exclusive_maximum", "min_length", "max_length", "min_items", "max_items",
		"unit", "timezone", "description",
	}
	fieldKeys      = slices.Concat(typeKeys, []string{"name", "aliases", "required", "nullable", "default", "unique", "deprecated"})
	annotationKeys = []string{"tags", "title", "example", "examples", "pii", "classification"}
	knownFieldKeys = slices.Concat(fieldKeys, annotationKeys)
)

type schemaReader struct {
	*document.Reader
}

// root reads the schema: a record, or just the list of its fields.
func (r *schemaReader) root(n *document.Node) *contract.Type {
	if n.Is(document.List) {
		return &contract.Type{Kind: contract.Record, Spelling: "record", Pos: n.Pos, Fields: r.fields(n)}
	}
	t := r.element(n, "the schema")
	if t.Kind == contract.Record && n.Get("fields") == nil {
		r.Failf(n.Pos, "the schema has no fields; list them under fields:")
	}
	return t
}

// element reads a type that is not a field's: the schema, or what a list holds.
func (r *schemaReader) element(n *document.Node, what string) *contract.Type {
	if n.Blank() {
		return nil
	}
	if n.Is(document.String) {
		return r.named(n)
	}
	r.Keys(n, what, slices.Concat(typeKeys, annotationKeys, []string{"name"})...)
	t := r.typeOf(n, what)
	t.Unit = r.Text(n.Get("unit"), "unit")
	t.Timezone = cmp.Or(r.Text(n.Get("timezone"), "timezone"), t.Timezone)
	t.Description = r.Text(n.Get("description"), "description")
	t.Notes = document.Notes(n, typeKeys...)
	return t
}

func (r *schemaReader) fields(n *document.Node) []*contract.Field {
	var fields []*contract.Field
	distinct := r.Distinct("a field")
	for _, item := range r.Items(n, "fields") {
		field := r.field(item)
		distinct(field.Name, field.Pos)
		fields = append(fields, field)
	}
	return fields
}

func (r *schemaReader) field(n *document.Node) *contract.Field {
	r.Keys(n, "a field", knownFieldKeys...)
	field := &contract.Field{
		Name:        r.Required(n, "name", "a field"),
		Aliases:     r.Texts(n.Get("aliases"), "aliases"),
		Pos:         n.Pos,
		Nullable:    !r.Bool(n.Get("required"), "required"),
		Unique:      r.Bool(n.Get("unique"), "unique"),
		Unit:        r.Text(n.Get("unit"), "unit"),
		Timezone:    r.Text(n.Get("timezone"), "timezone"),
		Description: r.Text(n.Get("description"), "description"),
		Deprecated:  metadata.Deprecation(r.Reader, n.Get("deprecated")),
		Notes:       document.Notes(n, fieldKeys...),
	}
	if nullable := n.Get("nullable"); !nullable.Blank() {
		field.Nullable = r.Bool(nullable, "nullable")
	}
	field.Type = r.typeOf(n, fmt.Sprintf("the field %q", field.Name))
	if value := n.Get("default"); !value.Blank() {
		field.Default = contract.Stated[string]{Value: spellDefault(value, field.Type), Pos: value.Pos}
	}
	field.Optional = field.Default.IsSet() || field.Nullable && !r.Bool(n.Get("required"), "required")
	return field
}

// spellDefault gives a scalar the type of its field, not the one YAML guessed.
func spellDefault(n *document.Node, t *contract.Type) string {
	if n.Kind == document.List || n.Kind == document.Map {
		return n.Canonical()
	}
	if value, ok := document.ParseBool(n.Text); ok && t.Kind == contract.Boolean {
		return strconv.FormatBool(value)
	}
	if number, ok := document.ParseNumber(n.Text); ok && t.IsNumber() {
		return contract.FormatNumber(number)
	}
	return strconv.Quote(n.Text)
}

func (r *schemaReader) named(n *document.Node) *contract.Type {
	t := tabular.Parse(r.Text(n, "type"), n.Pos)
	if !tabular.Known(t) {
		r.Warnf(n.Pos, "the type %q is not known, so any change to it counts as risky%s", n.Text, nearest.Hint(n.Text, tabular.Spellings()))
	}
	return t
}

// typeOf reads the keys of a mapping that say what its values are.
func (r *schemaReader) typeOf(n *document.Node, what string) *contract.Type {
	var t *contract.Type
	switch name := n.Get("type"); {
	case !name.Blank():
		t = r.named(name)
	case n.Get("fields") != nil:
		t = tabular.Parse("record", n.Pos)
	case n.Get("items") != nil:
		t = tabular.Parse("array", n.Pos)
	default:
		r.Failf(n.Pos, "%s has no type; add one, such as type: string", what)
		return &contract.Type{}
	}

	t.Fields = r.fields(n.Get("fields"))
	t.Keys = r.element(n.Get("keys"), "keys")
	t.Items = cmp.Or(r.element(n.Get("items"), "items"), t.Items)
	symbols := n.Get("enum", "validValues")
	if t.Kind == contract.Map {
		t.Items = cmp.Or(r.element(n.Get("values"), "values"), t.Items)
	} else {
		symbols = cmp.Or(symbols, n.Get("values"))
	}
	switch {
	case t.Fields != nil && t.Kind == contract.Array && t.Items == nil:
		t.Items, t.Fields = &contract.Type{Kind: contract.Record, Spelling: "record", Pos: t.Pos, Fields: t.Fields}, nil
	case t.Fields != nil && t.Kind != contract.Record:
		r.Failf(t.Pos, "%s has fields, so its type must be record, not %s", what, t.Spelling)
	case t.Items != nil && t.Kind != contract.Array && t.Kind != contract.Map:
		r.Failf(t.Pos, "%s has items, so its type must be array, not %s", what, t.Spelling)
	}
	for _, symbol := range r.Items(symbols, "enum") {
		name := r.Text(symbol, "each of enum")
		if t.IsNumber() {
			name = document.CanonicalNumber(name)
		}
		t.Symbols = append(t.Symbols, contract.Symbol{Name: cmp.Or(name, symbol.Text), Pos: symbol.Pos})
	}
	r.limits(n, t)
	return t
}

func (r *schemaReader) limits(n *document.Node, t *contract.Type) {
	if n.Get("precision", "scale") != nil {
		t.Precision = cmp.Or(r.Count(n.Get("precision"), "precision"), t.Precision)
		if scale := n.Get("scale"); !scale.Blank() {
			t.Scale = r.Count(scale, "scale")
		}
		if t.Kind == contract.Decimal {
			t.Spelling = fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
		}
	}
	// Where two keys limit one end, the tighter holds.
	bound := func(within *contract.Range, key string, upper, exclusive bool) {
		switch value := n.Get(key); {
		case value.Blank():
		case t.IsMoment():
			t.Constraints = append(t.Constraints, contract.Constraint{Kind: key, Text: r.Text(value, key), Pos: value.Pos})
		default:
			if end := (contract.Bound{Value: r.Number(value, key), Exclusive: exclusive}); upper {
				*within = within.And(contract.Range{Max: end})
			} else {
				*within = within.And(contract.Range{Min: end})
			}
		}
	}
	for _, key := range []string{"minimum", "maximum", "exclusive_minimum", "exclusive_maximum"} {
		bound(&t.Range, key, strings.Contains(key, "max"), strings.HasPrefix(key, "exclusive"))
	}
	for _, key := range []string{"min_length", "max_length", "min_items", "max_items"} {
		bound(&t.Length, key, strings.Contains(key, "max"), false)
	}
	for _, kind := range []string{"pattern", "format"} {
		if value := n.Get(kind); !value.Blank() {
			t.Constraints = append(t.Constraints, contract.Constraint{Kind: kind, Text: r.Text(value, kind), Pos: value.Pos})
		}
	}
}
