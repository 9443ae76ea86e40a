package lru

import (
	"strings"
	"testing"
)

func TestCacheForgetsTheLeastRecentlyUsed(t *testing.T) {
	const unit = 10 * overhead
	var c Cache[rune, int]
	put := func(key rune, units int) { c.Put(key, units, units*unit-overhead, 4*unit) }
	want := func(keys string) {
		t.Helper()
		for _, key := range "abcdef" {
			if _, held := c.entries[key]; held != strings.ContainsRune(keys, key) {
				t.Errorf("%c is held: %t; want just %s", key, held, keys)
			}
		}
	}
	for _, key := range "abcdd" {
		put(key, 1)
	}
	want("abcd")
	c.Get('a')
	put('e', 2)
	want("ade")
	put('f', 3)
	want("ade")
	if units, ok := c.Get('e'); !ok || units != 2 {
		t.Errorf("got %d, %t", units, ok)
	}
}
