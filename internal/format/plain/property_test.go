package plain_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

func TestMain(m *testing.M) { reviewtest.RunSeeded(m) }

// column is a field's keys, with their values as YAML.
type column map[string]string

// choices are the values that each key can take. The empty one leaves it out.
var choices = map[string][]string{
	"type": {
		"int", "long", "float", "double", "string", "varchar(9)", "uuid", "date", "timestamp", "timestamptz", "boolean", "decimal",
		"decimal(9,2)", "decimal(18,2)", "decimal(18,4)", "array<int>", "array<long>", "mystery",
	},
	"required":    {"", "true"},
	"nullable":    {"", "true", "false"},
	"unique":      {"", "true"},
	"default":     {"", "1", "2"},
	"minimum":     {"", "0", "1"},
	"max_length":  {"", "5", "50"},
	"enum":        {"", "[1, 2]", "[1, 2, 3]", "[3]"},
	"pattern":     {"", "a+", "b+"},
	"unit":        {"", "g", "kg"},
	"description": {"", "in cents", "in dollars"},
}

var columnKeys = slices.Sorted(maps.Keys(choices))

func (c column) redraw(t *rapid.T, key string) { c[key] = rapid.SampledFrom(choices[key]).Draw(t, key) }

func drawColumns(t *rapid.T) []column {
	columns := make([]column, rapid.IntRange(1, 4).Draw(t, "columns"))
	for i := range columns {
		columns[i] = column{"name": fmt.Sprint("c", i)}
		for _, key := range columnKeys {
			columns[i].redraw(t, key)
		}
	}
	return columns
}

func drawEdit(t *rapid.T, columns []column) []column {
	edited := make([]column, len(columns))
	for i := range columns {
		edited[i] = maps.Clone(columns[i])
	}
	for n := range rapid.IntRange(1, 3).Draw(t, "edits") {
		i := rapid.IntRange(0, len(edited)-1).Draw(t, "column")
		switch c := edited[i]; rapid.SampledFrom([]string{"key", "type", "rename", "alias", "remove"}).Draw(t, "edit") {
		case "key":
			c.redraw(t, rapid.SampledFrom(columnKeys).Draw(t, "key"))
		case "type":
			c.redraw(t, "type")
		case "rename":
			c["name"] = fmt.Sprint("r", n)
		case "alias":
			c["aliases"], c["name"] = c["name"], fmt.Sprint("r", n)
		case "remove":
			if len(edited) > 1 {
				edited = slices.Delete(edited, i, i+1)
			}
		}
	}
	return edited
}

// blockStyle and flowStyle write the same contract with nothing alike in layout.
func blockStyle(columns []column) string {
	text := "contract:\n  name: t\nschema:\n  fields:\n"
	for _, c := range columns {
		text += "    -\n      " + strings.Join(c.entries("%s: %s"), "\n      ") + "\n"
	}
	return text
}

func flowStyle(columns []column) string {
	text := "\uFEFF--- # a comment\r\nschema:\r\n"
	for _, c := range columns {
		c = maps.Clone(c)
		c["type"] = strings.ToUpper(c["type"])
		entries := c.entries("%q: %q")
		slices.Reverse(entries)
		text += "- {" + strings.NewReplacer(`"[`, "[", `]"`, "]").Replace(strings.Join(entries, ", ")) + "}\r\n"
	}
	return text + "contract: {name: 't'}\r\n"
}

func (c column) entries(format string) []string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if c[key] != "" {
			entries = append(entries, fmt.Sprintf(format, key, c[key]))
		}
	}
	return entries
}

func compare(t *rapid.T, before, after string) *review.Review {
	r, err := reviewtest.Try(reviewtest.Files{"t.yaml": before}, reviewtest.Files{"t.yaml": after}, "")
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, before, after)
	}
	return r
}

func TestLayoutIsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := drawColumns(t)
		if r := compare(t, blockStyle(columns), flowStyle(columns)); r.Class() != compat.None {
			t.Fatalf("changes: %q\n%s", reviewtest.Changes(r), flowStyle(columns))
		}
	})
}

func TestSwappingSidesSwapsDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := drawColumns(t)
		a, b := blockStyle(columns), flowStyle(drawEdit(t, columns))
		there, back := compare(t, a, b).Rulings[0].Directions(), compare(t, b, a).Rulings[0].Directions()
		if there.Backward != back.Forward || there.Forward != back.Backward {
			t.Fatalf("there %+v, back %+v\n%s\n%s", there, back, a, b)
		}
	})
}
