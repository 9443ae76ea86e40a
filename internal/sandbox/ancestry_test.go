package sandbox

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// The commits have one date, as a test's do, and criss-cross merges.
func TestDivergeAgreesWithWalkingAllHistory(t *testing.T) {
	o, random := newObjects(""), rand.New(rand.NewPCG(1, 1))
	reaches := map[*object.Commit]map[plumbing.Hash]bool{}
	for i := range 40 {
		var parents []*object.Commit
		reached := map[plumbing.Hash]bool{}
		for _, back := range first(random.Perm(min(i, 6)), 1+random.IntN(2)) {
			parents = append(parents, o.commits[i-1-back])
			maps.Copy(reached, reaches[o.commits[i-1-back]])
		}
		commit, err := o.putCommit(snapshot{}, administrator, fmt.Sprint(i), time.Unix(0, 0), parents...)
		if err != nil {
			t.Fatal(err)
		}
		reached[commit.Hash], reaches[commit] = true, reached
	}
	for base, inBase := range reaches {
		for head, inHead := range reaches {
			where := func(ofBase, ofHead bool) []*object.Commit {
				return filter(o.commits, func(c *object.Commit) bool { return inBase[c.Hash] == ofBase && inHead[c.Hash] == ofHead })
			}
			d, common := o.diverge(base, head), where(true, true)
			if !slices.Equal(d.ahead, where(false, true)) || !slices.Equal(d.behind, where(true, false)) || d.mergeBase != common[len(common)-1] {
				t.Errorf("%s...%s: %d ahead and %d behind, from %s", base.Message, head.Message, len(d.ahead), len(d.behind), d.mergeBase.Message)
			}
		}
	}
}
