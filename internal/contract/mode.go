package contract

import (
	"fmt"
	"strings"
)

// Mode is the set of directions that a contract promises.
type Mode uint8

// The seven modes are None and the unions of these.
const (
	// Backward promises that a reader on the new schema reads old records.
	Backward Mode = 1 << iota
	// Forward promises that a reader on the old schema reads new records.
	Forward
	// Transitive extends the promise to every earlier version.
	Transitive

	None Mode = 0
	Full      = Backward | Forward
)

var modes = []Mode{Backward, Forward, Full, None, Backward | Transitive, Forward | Transitive, Full | Transitive}

// ParseMode reads a mode's name in any letter case.
func ParseMode(text string) (Mode, error) {
	name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
	var names []string
	for _, mode := range modes {
		if mode.String() == name {
			return mode, nil
		}
		names = append(names, mode.String())
	}
	return None, fmt.Errorf("%q is not a compatibility mode; use one of %s", text, strings.Join(names, ", "))
}

// Promises reports whether m promises all that other does.
func (m Mode) Promises(other Mode) bool { return m&other == other }

func (m Mode) String() string {
	name := [...]string{"none", "backward", "forward", "full"}[m&Full]
	if m.Promises(Transitive) {
		name += "_transitive"
	}
	return name
}
