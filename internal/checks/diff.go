package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review"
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
	// gaps are those of each file, by its path before.
	gaps map[string][]gap
}

// gap is lines that were deleted with nothing put in their place.
type gap struct {
	// first and last are their numbers before.
	first, last int
	// next is the line that now follows, since a suggestion can't stand on a
	// deleted one. Restored is what to put there to have them back.
	next     place
	restored string
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

func diffOf(files []*github.CommitFile) diff {
	d := diff{places: map[place]bool{}, renamed: map[string]string{}, gaps: map[string][]gap{}}
	for _, file := range files {
		d.add(cmp.Or(file.GetPreviousFilename(), file.GetFilename()), file.GetFilename(), file.GetPatch())
	}
	return d
}

func (d diff) add(former, path, patch string) {
	d.renamed[former] = path
	var before, after int
	var deleted []string // just above the line at hand
	for line := range strings.Lines(patch) {
		switch header := hunkHeader.FindStringSubmatch(line); {
		case header != nil:
			before, _ = strconv.Atoi(header[1])
			after, _ = strconv.Atoi(header[2])
		case line[0] == '-':
			d.places[place{path, left, before}] = true
			before, deleted = before+1, append(deleted, line[1:])
			continue
		case line[0] == '+':
			d.places[place{path, right, after}] = true
			after++
		case line[0] == ' ':
			at := place{path, right, after}
			if d.places[at] = true; deleted != nil {
				d.gaps[former] = append(d.gaps[former], gap{before - len(deleted), before - 1, at, strings.Join(deleted, "") + line[1:]})
			}
			before, after = before+1, after+1
		}
		deleted = nil
	}
}

// undo finds the gap that a removed field left, if restoring it would undo that
// change and no other.
func (d diff) undo(item review.Item, all []review.Item) (gap, bool) {
	const longest = 2000
	for _, g := range d.gaps[item.Gone.File] {
		within := func(i review.Item) bool {
			return i.Gone.File == item.Gone.File && g.first <= i.Gone.Line && i.Gone.Line <= g.last
		}
		if within(item) {
			shared := slices.ContainsFunc(all, func(other review.Item) bool { return other.ID != item.ID && within(other) })
			return g, item.Rule == compat.FieldRemoved && !shared && len(g.restored) <= longest && !strings.Contains(g.restored, "\r")
		}
	}
	return gap{}, false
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
