// Package lru is a cache that is bounded in bytes.
package lru

import "sync"

// overhead is roughly what an entry costs, beside what its key and value point to.
const overhead = 200

// Cache forgets what was used least recently. The zero Cache is ready, and it
// is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*entry[K, V]
	// ring is no entry, but comes after the newest and before the oldest.
	ring entry[K, V]
	size int
}

type entry[K comparable, V any] struct {
	key          K
	value        V
	size         int
	older, newer *entry[K, V]
}

// Get returns a value, if it is still there.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.unlink(e)
	c.link(e)
	return e.value, true
}

// Put adds a value of so many bytes, and forgets others until all fit in room.
// It passes over one that would take more than half of that.
func (c *Cache[K, V]) Put(key K, value V, bytes, room int) {
	e := &entry[K, V]{key: key, value: value, size: bytes + overhead}
	if e.size > room/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries, c.ring.older, c.ring.newer = map[K]*entry[K, V]{}, &c.ring, &c.ring
	}
	if former, ok := c.entries[key]; ok {
		c.unlink(former)
	}
	c.entries[key] = e
	c.link(e)
	for c.size > room {
		oldest := c.ring.newer
		c.unlink(oldest)
		delete(c.entries, oldest.key)
	}
}

func (c *Cache[K, V]) link(e *entry[K, V]) {
	e.older, e.newer = c.ring.older, &c.ring
	e.older.newer, e.newer.older = e, e
	c.size += e.size
}

func (c *Cache[K, V]) unlink(e *entry[K, V]) {
	e.older.newer, e.newer.older = e.newer, e.older
	c.size -= e.size
}
