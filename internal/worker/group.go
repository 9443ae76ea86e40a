package worker

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/contractbot/contractbot/internal/policy"
	"github.com/contractbot/contractbot/internal/store"
)

const queuePrefix = "gh-readonly-queue/"

// queueRef is a merge group's branch: its base, its pull request, and the commit
// ahead of it in the queue. The base may hold slashes.
var queueRef = regexp.MustCompile(`^refs/heads/` + queuePrefix + `(.+)/pr-(\d+)-([0-9a-f]{40})$`)

var errBadQueueRef = errors.New("the merge group's branch doesn't say which pull request it is for")

// reviewGroup judges a merge queue's commit as a whole against the base's tip,
// with the labels, clocks and overrides of the pull requests in it.
func (r *run) reviewGroup(ctx context.Context) error {
	var a assessment
	base, members, gone, failure := r.readGroup(ctx)
	if gone {
		return r.Store.Write(ctx, func(tx *store.Tx) { tx.CloseResult(r.task) })
	}
	if failure == nil {
		a, failure = r.assess(ctx, proposal{r.task.Commit, base, base})
	} else {
		a.fail(r.task.Commit, failure)
	}
	if r.worthRetrying(failure) {
		return failure
	}

	facts := policy.Facts{Now: r.Now(), Venue: a.venue}
	for _, member := range members {
		member.addTo(&facts)
		// A pull request that can't be reviewed makes a group that can't be.
		if override, ok := facts.Overrides[policy.Failed(member.pull.Head, "").ID]; ok {
			facts.Overrides[policy.Failed(r.task.Commit, "").ID] = override
		}
	}
	judged := a.Judge(facts)
	r.runAgainBy(judged.Due)
	output := store.OutputOf(judged)
	r.reviewed(ctx, judged.Outcome, failure != nil)
	return errors.Join(failure, r.Store.Write(ctx, func(tx *store.Tx) {
		tx.SaveResult(r.task, r.task.Commit, output)
		tx.Want(a.tasks...)
	}))
}

// readGroup finds a group's pull requests by the chain of the queue's branches,
// since its event lists none. Gone says that it has had its check and has left the queue.
func (r *run) readGroup(ctx context.Context) (base string, members []*record, gone bool, err error) {
	last, err := r.Store.Result(ctx, r.task)
	if err != nil {
		return "", nil, false, err
	}
	parts := queueRef.FindStringSubmatch(r.task.Ref)
	if parts == nil {
		return "", nil, false, errBadQueueRef
	}
	base = parts[1]
	refs, err := r.github.Refs(ctx, queuePrefix+base+"/")
	if err != nil {
		return "", nil, false, fmt.Errorf("reading the merge queue: %w", err)
	}
	if refs[r.task.Ref] != r.task.Commit && last.Commit != "" {
		return "", nil, true, nil
	}

	byCommit := map[string]string{}
	for ref, commit := range refs {
		byCommit[commit] = ref
	}
	for ; parts != nil && len(members) <= len(refs); parts = queueRef.FindStringSubmatch(byCommit[parts[3]]) {
		number, _ := strconv.Atoi(parts[2])
		pull, err := r.github.Pull(ctx, number)
		if err != nil {
			return "", nil, false, fmt.Errorf("reading pull request %d: %w", number, err)
		}
		if pull.Merged {
			break
		}
		member, err := r.readRecord(ctx, pull)
		if err != nil {
			return "", nil, false, err
		}
		members = append(members, member)
	}
	return base, members, false, nil
}
