package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

type files = reviewtest.Files

// avro is a record with one field a line, from line 2.
func avro(fields ...string) files {
	return files{"a.avsc": `{"type": "record", "name": "Order", "fields": [` + "\n" + strings.Join(fields, ",\n") + "\n]}"}
}

// typed is a record whose field a, on line 2, has a type and whatever follows that.
func typed(schema string) files { return avro(`{"name": "a", "type": ` + schema + `}`) }

func enum(rest string) files { return typed(`{"type": "enum", "name": "E", "symbols": ` + rest + `}`) }

// table is a YAML contract with one field a line, from line 3.
func table(fields ...string) files {
	return files{"a.yaml": "contract: {name: orders}\nschema:\n- {" + strings.Join(fields, "}\n- {") + "}\n"}
}

// column is a table whose field a, on line 3, has the given keys.
func column(keys string) files { return table("name: a, " + keys) }

// stating is a YAML contract whose block has the given keys, on line 3.
func stating(keys string) files {
	return files{"a.yaml": "schema: [{name: a, type: int}, {name: b, type: int}]\ncontract: {name: orders,\n  " + keys + "}\n"}
}

func with(contract files, more string) files {
	return files{"a.yaml": contract["a.yaml"] + more + "\n"}
}

// edit is two versions, and each change between them as "class rule path:line effect".
type edit struct {
	name          string
	before, after files
	want          string
}

func describe(r *review.Review) string {
	var changes []string
	for _, item := range r.Items {
		changes = append(changes, fmt.Sprintf("%s %s %s:%d %s", item.Class, item.Rule.ID, item.Path, item.Where().Line, item.Effect))
	}
	slices.Sort(changes)
	return strings.Join(changes, "; ")
}

func checkEdits(t *testing.T, edits []edit) {
	t.Helper()
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			if got := describe(reviewtest.Diff(t, e.before, e.after)); got != e.want {
				t.Errorf("got  %s\nwant %s", got, e.want)
			}
		})
	}
}
