package reviewtest

import (
	"flag"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests. They draw the
// same cases on every run, unless -rapid.seed asks for others.
func RunSeeded(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
