package checks

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/compat"
)

// The sides of a diff.
const (
	left  = "LEFT"
	right = "RIGHT"
)

// place is a line that a review comment can stand on.
type place struct {
	path, side string
	line       int
}

// diff is the lines that GitHub shows of a pull request.
type diff struct {
	places map[place]bool
	// renamed has each file's path by its path before.
	renamed map[string]string
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

func diffOf(files []*github.CommitFile) diff {
	d := diff{places: map[place]bool{}, renamed: map[string]string{}}
	for _, file := range files {
		path := file.GetFilename()
		d.renamed[cmp.Or(file.GetPreviousFilename(), path)] = path
		var before, after int
		for line := range strings.Lines(file.GetPatch()) {
			switch header := hunkHeader.FindStringSubmatch(line); {
			case header != nil:
				before, _ = strconv.Atoi(header[1])
				after, _ = strconv.Atoi(header[2])
			case line[0] == '-':
				d.places[place{path, left, before}] = true
				before++
			case line[0] == '+':
				d.places[place{path, right, after}] = true
				after++
			case line[0] == ' ':
				d.places[place{path, right, after}] = true
				before, after = before+1, after+1
			}
		}
	}
	return d
}

// place finds a line for a change: that of what it removes, its own, or one
// just below, since a field's first line can be far enough above the edit not to show.
func (d diff) place(change *compat.Change) (place, bool) {
	if gone := (place{d.renamed[change.Gone.File], left, change.Gone.Line}); d.places[gone] {
		return gone, true
	}
	const reach = 12
	for below := range reach {
		if at := (place{change.Pos.File, right, change.Pos.Line + below}); d.places[at] {
			return at, true
		}
	}
	return place{}, false
}
