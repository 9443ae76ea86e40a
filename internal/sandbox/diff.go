package sandbox

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// maxPatchBytes is the size beyond which GitHub shows no diff for a file.
const maxPatchBytes = 500 << 10

// fileDiff is what happened to one file.
type fileDiff struct {
	path      string
	previous  string // set for a rename
	status    string
	blob      plumbing.Hash
	patch     string // empty for a binary, huge or merely renamed file
	additions int
	deletions int
}

// diff compares two commits, in order of path. A nil from has no files.
func (o *objects) diff(from, to *object.Commit) ([]fileDiff, error) {
	var (
		key    = [2]plumbing.Hash{1: to.TreeHash}
		before *object.Tree
		err    error
	)
	if from != nil {
		key[0] = from.TreeHash
		if before, err = from.Tree(); err != nil {
			return nil, err
		}
	}
	if diffs, ok := o.diffs[key]; ok {
		return diffs, nil
	}
	after, err := to.Tree()
	if err != nil {
		return nil, err
	}
	changes, err := object.DiffTreeWithOptions(context.Background(), before, after,
		&object.DiffTreeOptions{DetectRenames: true, RenameScore: 50, RenameLimit: 400})
	if err != nil {
		return nil, err
	}
	diffs := make([]fileDiff, len(changes))
	for i, change := range changes {
		if diffs[i], err = describe(change); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(diffs, func(a, b fileDiff) int { return cmp.Compare(a.path, b.path) })
	o.diffs[key] = diffs
	return diffs, nil
}

// proposed is git's base...head: what head has changed since it left base.
func (o *objects) proposed(base, head *object.Commit) ([]fileDiff, error) {
	return o.diff(o.diverge(base, head).mergeBase, head)
}

func describe(change *object.Change) (fileDiff, error) {
	d := fileDiff{path: change.To.Name, status: "modified", blob: change.To.TreeEntry.Hash}
	switch from := change.From; {
	case from.Name == "":
		d.status = "added"
	case d.path == "":
		d.status, d.path, d.blob = "removed", from.Name, from.TreeEntry.Hash
	case from.Name != d.path:
		d.status, d.previous = "renamed", from.Name
	}
	patch, err := change.Patch()
	if err != nil {
		return d, err
	}
	if _, hunks, ok := strings.Cut(patch.String(), "\n@@ "); ok && len(hunks) <= maxPatchBytes {
		d.patch = "@@ " + strings.TrimSuffix(hunks, "\n")
		d.additions, d.deletions = strings.Count(d.patch, "\n+"), strings.Count(d.patch, "\n-")
	}
	return d, nil
}

// Side is a half of a split diff.
type Side string

// The sides.
const (
	Left  Side = "LEFT"  // deleted lines
	Right Side = "RIGHT" // added and unchanged lines
)

// diffLine is a line that can take a review comment.
type diffLine struct {
	side   Side
	number int
	text   string
	hunk   int    // where its hunk starts in the patch
	above  string // its hunk, down to and including it
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

func (d fileDiff) lines() []diffLine {
	var (
		lines                  []diffLine
		left, right, hunk, end int
	)
	for text := range strings.Lines(d.patch) {
		start := end
		end += len(text)
		text = strings.TrimSuffix(text, "\n")
		switch text[0] {
		case '@':
			header := hunkHeader.FindStringSubmatch(text)
			left, _ = strconv.Atoi(header[1])
			right, _ = strconv.Atoi(header[2])
			hunk = start
		case '-':
			lines = append(lines, diffLine{Left, left, text[1:], hunk, d.patch[hunk : start+len(text)]})
			left++
		case ' ':
			left++
			fallthrough
		case '+':
			lines = append(lines, diffLine{Right, right, text[1:], hunk, d.patch[hunk : start+len(text)]})
			right++
		}
	}
	return lines
}

// linesOf returns the commentable lines of one file, and whether it changed.
func linesOf(diffs []fileDiff, path string) ([]diffLine, bool) {
	d, ok := find(diffs, func(d fileDiff) bool { return d.path == path })
	return d.lines(), ok
}
