package gitsource

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/contractbot/contractbot/internal/tree"
)

// entry is a regular file or a folder in a tree object.
type entry struct {
	name   string
	id     tree.ID
	folder bool
}

// readEntries lists the regular files and folders of a tree object.
func readEntries(source objectSource, id tree.ID) ([]entry, error) {
	data, err := readWhole(source, plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, 0, bytes.Count(data, []byte{0}))
	for rest := string(data); rest != ""; {
		header, tail, _ := strings.Cut(rest, "\x00")
		digits, name, _ := strings.Cut(header, " ")
		mode, err := filemode.New(digits)
		if err != nil || len(tail) < len(id) {
			return nil, fmt.Errorf("tree %s is malformed", id)
		}
		e := entry{name: name, folder: mode&typeBits == filemode.Dir}
		rest = tail[copy(e.id[:], tail):]
		if (e.folder || isRegular(mode)) && isSafeName(name) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// typeBits is the part of a mode that is not permissions.
const typeBits = 0o170000

func isRegular(mode filemode.FileMode) bool { return mode&typeBits == filemode.Regular&typeBits }

// isSafeName reports whether git would check out an entry of this name.
func isSafeName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.EqualFold(name, ".git") && !strings.Contains(name, "/")
}

// walker lists the kept files of commits. It remembers folders, so one that
// commits share is read and filtered once.
type walker struct {
	source   objectSource
	keep     func(path string) bool
	listings map[located]*listing
}

// located is an object at a path. What is kept of a folder depends on both.
type located struct {
	path string
	id   tree.ID
}

// listing is what is kept of a folder.
type listing struct {
	files   []located
	folders []*listing
	total   int // files, here and below
	extent  tree.Extent
}

func newWalker(source objectSource, keep func(string) bool) *walker {
	return &walker{source: source, keep: keep, listings: map[located]*listing{}}
}

func (w *walker) files(commitID tree.ID) (map[string]tree.ID, error) {
	commit, err := readCommit(w.source, commitID)
	if err != nil {
		return nil, err
	}
	root, err := w.list(located{id: tree.ID(commit.TreeHash)}, new(tree.Extent))
	if err != nil {
		return nil, fmt.Errorf("commit %s: %w", commitID, err)
	}
	if root.total > tree.MaxFiles {
		return nil, fmt.Errorf("%w: commit %s has more than %d files that may be contracts", tree.ErrTooLarge, commitID, tree.MaxFiles)
	}
	ids := make(map[string]tree.ID, root.total)
	root.addTo(ids)
	return ids, nil
}

func (w *walker) list(folder located, extent *tree.Extent) (*listing, error) {
	if known, ok := w.listings[folder]; ok {
		return known, extent.Add(known.extent)
	}
	entries, err := readEntries(w.source, folder.id)
	if err != nil {
		return nil, err
	}
	l, start := new(listing), *extent
	for _, e := range entries {
		path := folder.path + e.name
		if err := extent.Count(path); err != nil {
			return nil, err
		}
		switch {
		case e.folder:
			below, err := w.list(located{path + "/", e.id}, extent)
			if err != nil {
				return nil, err
			}
			if below.total > 0 {
				l.folders = append(l.folders, below)
				l.total += below.total
			}
		case w.keep(path):
			l.files = append(l.files, located{path, e.id})
			l.total++
		}
	}
	l.extent = extent.Since(start)
	w.listings[folder] = l
	return l, nil
}

func (l *listing) addTo(ids map[string]tree.ID) {
	for _, file := range l.files {
		ids[file.path] = file.id
	}
	for _, folder := range l.folders {
		folder.addTo(ids)
	}
}
