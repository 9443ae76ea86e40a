package reviewtest

import (
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
)

// CheckErrors adds each text as a new file, and expects an error that starts
// with the file's name, a colon and the text's value.
func CheckErrors(t *testing.T, file string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if _, err := Try(nil, Files{file: text}, ""); err == nil || !strings.HasPrefix(err.Error(), file+":"+want) {
			t.Errorf("%.100q:\n got %.200v\nwant %s", text, err, want)
		}
	}
}

// Fuzz compares a contract with mutations of it. Each must be refused with a
// line, or be explained by the rules and be no change from itself.
func Fuzz(f *testing.F, file, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Try(Files{file: seed}, Files{file: text}, "")
		if err != nil {
			if !strings.HasPrefix(err.Error(), file+":") || strings.HasPrefix(err.Error(), file+":0") {
				t.Fatalf("the error has no line: %v", err)
			}
			return
		}
		for _, item := range r.Items {
			if item.Rule == compat.Unresolvable {
				t.Fatalf("no rule explains this: %s", item.Summary)
			}
		}
		if moved := Diff(t, Files{"a/" + file: text}, Files{"b/" + file: text}); moved.Class() != compat.None {
			t.Fatalf("moving the file changed it: %q", Changes(moved))
		}
	})
}
