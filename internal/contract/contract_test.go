package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/contract"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"14d": "14d", "24 Hours": "1d", "1h30m": "90m", "1.5d": "36h", "2w": "14d", "0": "0d", "250ms": "250ms", "P1M": "30d", "60 months": "1825d", "PT1M": "1m", "P1DT12H": "36h",
		"14": "", "": "", "-1d": "", "1 fortnight": "", "P": "", "1d later": "", strings.Repeat("9", 400) + "d": "",
	} {
		d, err := contract.ParseDuration(text)
		if (err != nil) != (want == "") || err == nil && contract.FormatDuration(d) != want {
			t.Errorf("%q: got %v, %v; want %q", text, d, err, want)
		}
	}
}

func TestModesInAnySpelling(t *testing.T) {
	for text, want := range map[string]string{"NONE": "none", "Forward": "forward", "full-transitive": "full_transitive", "transitive": ""} {
		mode, err := contract.ParseMode(text)
		if (err != nil) != (want == "") || err == nil && mode.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, mode, err, want)
		}
	}
}

func TestNextMajorKeepsTheSpelling(t *testing.T) {
	for text, want := range map[string]string{"2": "3", "1.10": "2.0", "V0.3.1": "v1.0.0", "2.1.0-rc.1": "3.0.0", "1.0.0+b.7": "2.0.0"} {
		if version, err := contract.ParseVersion(text); err != nil || version.NextMajor() != want {
			t.Errorf("%q: got %v, %v; want the next to be %s", text, version, err, want)
		}
	}
}

func TestFollow(t *testing.T) {
	// Every record holds a union of them all.
	union := &contract.Type{Kind: contract.Union}
	for i := range 10 {
		union.Branches = append(union.Branches, &contract.Type{
			Kind: contract.Record, Name: fmt.Sprint("x.R", i), Fields: []*contract.Field{{Name: "next", Type: union}},
		})
	}
	root := &contract.Type{Kind: contract.Record, Fields: []*contract.Field{
		{Name: "items", Aliases: []string{"lines"}, Type: &contract.Type{Kind: contract.Array, Items: union}},
		{Name: "a.b", Type: &contract.Type{}},
	}}
	for path, want := range map[string]int{
		"ITEMS": 1, "lines[].next": 10, "items.R3.next": 1, "a.b": 1, "a": 0, "items" + strings.Repeat(".next", 40) + ".absent": 0,
	} {
		if got := len(root.Follow(path)); got != want {
			t.Errorf("%s: got %d trails, want %d", path, got, want)
		}
	}
}
