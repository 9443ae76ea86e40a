package gitsource

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/contractbot/contractbot/internal/tree"
)

// merged is the stage of an entry with no conflict. go-git's index.Merged is
// 1, which in the file means the merge base's side of a conflict.
const merged index.Stage = 0

var errBare = errors.New("a bare repository has no working tree or index: name a commit with --head")

// Index returns the staged files. indexFile is GIT_INDEX_FILE, which git sets
// for hooks relative to the top of the working tree, or "" for the usual one.
func (l *Local) Index(indexFile string) (*tree.Tree, error) {
	entries, _, err := l.readIndex(indexFile)
	if err != nil {
		return nil, err
	}
	ids := make(map[string]tree.ID, len(entries))
	for _, e := range entries {
		if e.Stage != merged {
			return nil, fmt.Errorf("%q has a merge conflict: resolve it and run `git add`", e.Name)
		}
		if isRegular(e.Mode) && !e.IntentToAdd && l.keepsEntry(e) {
			ids[e.Name] = tree.ID(e.Hash)
		}
	}
	return tree.New(ids, l.objects), nil
}

func (l *Local) keepsEntry(e *index.Entry) bool {
	for name := range strings.SplitSeq(e.Name, "/") {
		if !isSafeName(name) {
			return false
		}
	}
	return l.keep(e.Name)
}

// readIndex returns the entries of an index, and when it was written.
func (l *Local) readIndex(indexFile string) ([]*index.Entry, time.Time, error) {
	if l.workTree == "" {
		return nil, time.Time{}, errBare
	}
	usual := filepath.Join(l.gitDir, "index")
	path := relativeTo(l.workTree, cmp.Or(indexFile, usual))
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && path == usual {
		return nil, time.Time{}, nil // nothing was ever staged
	} else if err != nil {
		return nil, time.Time{}, fmt.Errorf("reading the index: %w", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("reading the index: %w", err)
	}
	entries, err := decodeIndex(data)
	return entries, info.ModTime(), err
}

func decodeIndex(data []byte) ([]*index.Entry, error) {
	var decoded index.Index
	err := index.NewDecoder(bytes.NewReader(data)).Decode(&decoded)
	switch {
	case err == nil:
	case errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(data, make([]byte, idSize)):
		// index.skipHash, part of feature.manyFiles, leaves the checksum zero.
	case !errors.Is(err, index.ErrUnknownExtension):
		return nil, fmt.Errorf("reading the index: %w", err)
	case bytes.Contains(data, []byte("sdir\x00\x00\x00\x00")): // the extension that marks one
		return nil, errors.New("a sparse index cannot be read: run `git sparse-checkout reapply --no-sparse-index`")
	default:
		return nil, errors.New("a split index cannot be read: run `git config core.splitIndex false` and `git update-index --no-split-index`")
	}
	return decoded.Entries, nil
}
