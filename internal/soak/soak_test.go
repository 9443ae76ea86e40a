//go:build linux

package soak

import (
	"flag"
	"sync"
	"testing"
)

var (
	seed    = flag.Uint64("seed", 1, "of the soak's plan, and of every fault that comes at random")
	actions = flag.Int("actions", 60, "how many things people do in the soak")
)

func TestSoak(t *testing.T) {
	t.Parallel()
	p := newPlan(*seed, *actions)
	calm := newWorld(t, sqlite, seldom)
	want := calm.play(p, nil)
	t.Logf("seed %d: %d actions on %d pull requests in %d repositories, and %d lines of outcome", *seed, p.actions, len(calm.oracle.changes), len(p.layouts), len(want))
	for _, db := range databases {
		t.Run(string(db), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, db, often)
			if db == postgres {
				w.addReplica()
			}
			if diff := difference(want, w.play(p, w.spells())); diff != "" {
				t.Errorf("the faults changed the outcome:\n\n%s", diff)
			}
		})
	}
}

// atOnce is how many pull requests people work on at a time.
const atOnce = 24

func (w *world) play(p plan, spells []spell) []string {
	for _, l := range p.layouts {
		w.create(l)
	}
	w.start()
	stories := make(chan story, len(p.stories))
	for _, s := range p.stories {
		stories <- s
	}
	close(stories)

	end := w.storm(spells)
	var people sync.WaitGroup
	for range atOnce {
		people.Go(func() {
			for s := range stories {
				for _, steps := range s.changes {
					c := w.repos[s.repository].open(s.contract, steps[0])
					for _, st := range steps[1:] {
						c.take(st)
					}
				}
			}
		})
	}
	people.Wait()
	end()
	w.verify()
	w.all((*replica).stop)
	return w.outcome()
}
