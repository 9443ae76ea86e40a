package dbt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

func TestDottedColumnsAreParts(t *testing.T) {
	const id, zip, city = "{name: id, data_type: int}", ", {name: a.zip, data_type: string}", ", {name: a.city, data_type: string}"
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{zip + city, `, {name: a, data_type: "struct<zip string, city string>"}`, nil},
		{", {name: a, data_type: array}" + zip, `, {name: a, data_type: "array<struct<zip string>>"}`, nil},
		{", {name: a, data_type: record}" + zip + city, "", []string{"breaking field-removed a"}},
		{zip + city, zip, []string{"breaking field-removed a.city"}},
		{zip, ", {name: a.zip, data_type: string, constraints: [{type: not_null}]}", []string{"breaking constraint-added a.zip"}},
	} {
		got := reviewtest.Changes(reviewtest.Diff(t, project(entry("columns: ["+id+c.before+"]")), project(entry("columns: ["+id+c.after+"]"))))
		if !slices.EqualFunc(got, c.want, func(change, want string) bool { return strings.HasPrefix(change, want+" ") }) {
			t.Errorf("%s to %s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
