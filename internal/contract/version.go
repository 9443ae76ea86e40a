package contract

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Version is a contract's version: 2, 2.1, v2.1.0, 2.1.0-rc.1. The zero
// Version is no version.
type Version struct {
	parsed *semver.Version
}

// ParseVersion reads a version.
func ParseVersion(text string) (Version, error) {
	parsed, err := semver.NewVersion(strings.ToLower(strings.TrimSpace(text)))
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a version; write it as 2 or 2.1.0", text)
	}
	return Version{parsed}, nil
}

// Major is the first number.
func (v Version) Major() uint64 { return v.parsed.Major() }

// Less reports whether v comes before other.
func (v Version) Less(other Version) bool { return v.parsed.LessThan(other.parsed) }

// NextMajor spells the next major version the way that v is spelt.
func (v Version) NextMajor() string {
	numbers, _, _ := strings.Cut(strings.ReplaceAll(v.String(), "+", "-"), "-")
	next := strconv.FormatUint(v.Major()+1, 10) + strings.Repeat(".0", strings.Count(numbers, "."))
	if strings.HasPrefix(numbers, "v") {
		return "v" + next
	}
	return next
}

func (v Version) String() string {
	if v.parsed == nil {
		return ""
	}
	return v.parsed.Original()
}

var versionInPath = regexp.MustCompile(`(?i)(?:^|[._/-])v(\d{1,9})(?:[._/-]|$)`)

// Generation tells major versions of one contract apart. It is the stated
// major version, else that in the path (orders.v3.yaml, orders/v3/), else 1.
func (c *Contract) Generation() uint64 {
	if c.Version.IsSet() {
		return c.Version.Value.Major()
	}
	return c.PathGeneration()
}

// PathGeneration is the major version in the contract's path, or else 1.
func (c *Contract) PathGeneration() uint64 {
	file := c.Pos.File
	if strings.Contains(path.Base(file), "__") { // V3__add_index.sql is a migration's number
		file = path.Dir(file)
	}
	found := versionInPath.FindAllStringSubmatch(file, -1)
	if found == nil {
		return 1
	}
	major, _ := strconv.ParseUint(found[len(found)-1][1], 10, 64) // at most nine digits
	return major
}
