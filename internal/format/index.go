package format

import (
	"sync"

	"github.com/contractbot/contractbot/internal/tree"
)

// Index remembers outlines by content, so that a file that has not changed is
// neither fetched nor skimmed again. The zero Index is ready, and it is safe
// for concurrent use.
type Index struct {
	mu sync.Mutex
	// When recent is full it becomes stale, and what was stale is forgotten.
	recent, stale map[indexKey]*Outline
}

const indexGeneration = 200_000

type indexKey struct {
	format, path string
	content      tree.ID
}

func (x *Index) get(key indexKey) *Outline {
	x.mu.Lock()
	defer x.mu.Unlock()
	outline := x.recent[key]
	if outline == nil {
		if outline = x.stale[key]; outline != nil {
			x.store(key, outline)
		}
	}
	return outline
}

func (x *Index) put(key indexKey, outline *Outline) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.store(key, outline)
}

func (x *Index) store(key indexKey, outline *Outline) {
	if x.recent == nil || len(x.recent) >= indexGeneration {
		x.recent, x.stale = map[indexKey]*Outline{}, x.recent
	}
	x.recent[key] = outline
}
