package sandbox

import "github.com/go-git/go-git/v5/plumbing"

// LagHeads makes git deny each new head of a pull request to so many fetches,
// though its webhook has gone out. Zero ends that, for the heads that lag now too.
func (r *Repository) LagHeads(fetches int) {
	r.sandbox.mu.Lock()
	defer r.sandbox.mu.Unlock()
	r.lag, r.lagging = fetches, map[plumbing.Hash]int{}
}

// denies reports whether this fetch is refused an object that git itself would give.
func (r *Repository) denies(want plumbing.Hash) bool {
	if r.lagging[want] > 0 {
		r.lagging[want]--
		return true
	}
	// Git's own check of reachability lets trees and blobs through.
	return r.wholeFetchesOnly && r.commit(want.String()) == nil
}
