package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/sandbox"
)

func TestMergeWaitsForTheRequiredCheck(t *testing.T) {
	f := setup(t)
	p := f.open(edit(map[int]string{5: "five"}))
	_, err := p.Merge("producer")
	f.is(err, sandbox.ErrBlocked)
	f.conclude(p.Head(), "success")
	f.conclude(p.Head(), "failure")
	_, err = p.Merge("producer")
	f.is(err, sandbox.ErrBlocked)

	f.conclude(p.Head(), "neutral")
	sha := must(p.Merge("producer"))
	equal(f, f.pull(p).GetMerged(), true)
	equal(f, f.pull(p).GetMergeCommitSHA(), sha)
	equal(f, f.pull(p).GetChangedFiles(), 1)
	equal(f, newest[github.PushEvent](f).GetHeadCommit().Modified, []string{"orders.txt"})
	for _, commit := range []string{sha, p.Head()} {
		equal(f, len(got(f.client.PullRequests.ListPullRequestsWithCommit(t.Context(), owner, name, commit, nil))), 1)
	}
}

func TestThreeWayMerge(t *testing.T) {
	f := setup(t)
	p, rival := f.open(edit(map[int]string{5: "five"})), f.open(edit(map[int]string{5: "V"}))
	must(f.repo.Commit(main, sandbox.Commit{
		Write: sandbox.Files{"moved.txt": numbered(map[int]string{30: "thirty"})}, Delete: []string{"orders.txt"},
	}))
	must(p.Merge("admin", sandbox.Squash, sandbox.Bypass))
	equal(f, f.content("moved.txt"), numbered(map[int]string{5: "five", 30: "thirty"}))
	equal(f, len(newest[github.PushEvent](f).Commits), 1)

	_, err := rival.Merge("admin", sandbox.Bypass)
	f.is(err, sandbox.ErrConflict)
	f.is(rival.Rebase(), sandbox.ErrConflict)
}

func TestMergeQueue(t *testing.T) {
	f := setup(t)
	root := f.repo.Tip(main)
	var pulls []*sandbox.PullRequest
	var groups []string
	for _, path := range []string{"a", "b", "c"} {
		p := f.open(write(path, path))
		f.conclude(p.Head(), "success")
		pulls, groups = append(pulls, p), append(groups, must(p.Enqueue("producer")))
	}
	group := newest[github.MergeGroupEvent](f).GetMergeGroup()
	equal(f, []string{group.GetBaseSHA(), group.GetHeadSHA()}, groups[1:])
	equal(f, group.GetHeadRef(), "refs/heads/gh-readonly-queue/main/pr-3-"+groups[1])

	f.ok(pulls[0].Close())
	queued := func() []*github.Reference {
		return got(f.client.Git.ListMatchingRefs(t.Context(), owner, name, &github.ReferenceListOptions{Ref: "heads/gh-readonly-queue/main/"}))
	}
	equal(f, queued()[0].GetRef(), fmt.Sprint("refs/heads/gh-readonly-queue/main/pr-2-", root))
	_, err := f.repo.MergeQueue(main)
	f.is(err, sandbox.ErrBlocked)

	last := newest[github.MergeGroupEvent](f).GetMergeGroup().GetHeadSHA()
	f.conclude(last, "success")
	equal(f, must(f.repo.MergeQueue(main)), last)
	equal(f, f.content("b")+f.content("c"), "bc")
	equal(f, []bool{f.pull(pulls[0]).GetMerged(), f.pull(pulls[1]).GetMerged()}, []bool{false, true})
	equal(f, len(queued()), 0)
}
