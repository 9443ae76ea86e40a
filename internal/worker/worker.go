// Package worker does the server's tasks. Each reads GitHub and the database as
// they are now, works out what GitHub and Slack should show, and writes the
// difference.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/notify"
	"github.com/contractbot/contractbot/internal/policy"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/store"
	"github.com/contractbot/contractbot/internal/task"
	"github.com/contractbot/contractbot/internal/tree"
)

// Worker does tasks, any number at a time.
type Worker struct {
	Store  *store.Store
	GitHub *githubapp.App
	// Slack is nil where there is none.
	Slack *notify.Slack
	// ReviewURL is where the catalogue shows the review of a pull request or, with
	// no number, of a commit. It is nil where there is no catalogue.
	ReviewURL func(repository int64, number int, commit string) string
	Now       func() time.Time
	Log       *slog.Logger

	index format.Index
	mu    sync.Mutex
	// limited has, for each service that has met a rate limit, when that ends.
	limited map[string]time.Time
}

// Retries back off from a second. A review that has failed patience times says
// so on its check, and goes on trying: after about a day, only as often as a sweep.
const (
	patience       = 3
	longestBackoff = 10 * time.Minute
	mostFailures   = 150
)

// run is one run of one task.
type run struct {
	*Worker
	task     task.Task
	failures int
	log      *slog.Logger

	// repo and github are those of the task's repository, if it has one.
	repo   store.Repository
	github githubapp.Repo
	// due is when the task should run again.
	due time.Time
}

// Handle implements store.Handler.
func (w *Worker) Handle(ctx context.Context, turn store.Turn) store.Next {
	t, failures := turn.Task, turn.Failures
	r := &run{Worker: w, task: t, failures: failures, log: w.Log.With("task", t.Key())}
	err := guarded(r.log, func() error { return r.do(ctx) })
	if wait, limited := githubapp.RetryAfter(err); limited {
		r.log.WarnContext(ctx, "rate limited", "wait", wait)
		return store.Next{Due: w.holdBack(r.service(), w.Now().Add(wait))}
	}
	if err == nil {
		return store.Next{Due: r.due}
	}
	r.log.ErrorContext(ctx, "task failed", "failures", failures+1, "error", err)
	switch {
	case t.Kind == task.Post, !permanent(err) && failures < mostFailures: // a clock may be waiting for a message
		r.runAgainBy(w.Now().Add(min(time.Second<<min(failures, 20), longestBackoff)))
	case !permanent(err):
		r.runAgainBy(w.Now().Add(sweepEvery))
	}
	return store.Next{Due: r.due, Failed: true}
}

func (r *run) do(ctx context.Context) (err error) {
	if r.task.Repository != 0 {
		if r.repo, err = r.Store.Repository(ctx, r.task.Repository); err != nil || r.repo.Gone {
			return err
		}
		r.github = r.GitHub.Installation(r.repo.Installation).Repo(r.repo.Owner, r.repo.Name)
		r.log = r.log.With("installation", r.repo.Installation, "repository", r.repo.FullName())
	}
	if until := r.holdBack(r.service(), time.Time{}); until.After(r.Now()) {
		r.due = until
		return nil
	}
	switch r.task.Kind {
	case task.Sweep:
		return r.sweep(ctx)
	case task.Installation:
		return r.listRepositories(ctx)
	case task.Repository:
		return r.survey(ctx)
	case task.Branch:
		return r.followBranch(ctx)
	case task.Pull:
		return r.reviewPull(ctx)
	case task.Waiting:
		return r.reviewWaiting(ctx)
	case task.Group:
		return r.reviewGroup(ctx)
	case task.Check:
		return r.publishCheck(ctx)
	case task.Post:
		return r.post(ctx)
	case task.Comment:
		return r.comment(ctx)
	}
	return fmt.Errorf("%w: no such kind of task", errInternal)
}

// service names what rate limits apply to: an installation, or else the task alone.
func (r *run) service() string {
	if installation := max(r.task.Installation, r.repo.Installation); installation != 0 {
		return fmt.Sprint(installation)
	}
	return r.task.Key()
}

// runAgainBy asks for another run no later than a time, unless that is zero.
func (r *run) runAgainBy(t time.Time) { r.due = policy.Earliest(r.due, t) }

// holdBack keeps calls to a service from being made before a time, and returns
// when they may be made. A zero time only asks.
func (w *Worker) holdBack(service string, until time.Time) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if until.After(w.limited[service]) {
		if w.limited == nil {
			w.limited = map[string]time.Time{}
		}
		w.limited[service] = until
	}
	return w.limited[service]
}

var errInternal = errors.New("internal error")

// guarded makes a panic an error, so that one poisonous file fails one review.
func guarded(log *slog.Logger, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w: %v", errInternal, cause)
		}
	}()
	return work()
}

// permanent reports whether trying again can't help.
func permanent(err error) bool {
	return errors.Is(err, errInternal) || errors.Is(err, errBadQueueRef) || errors.Is(err, review.ErrTooLarge) || errors.Is(err, tree.ErrTooLarge) ||
		githubapp.Uninstalled(err)
}

// worthRetrying reports whether a failed review should be tried again before anybody is told.
func (r *run) worthRetrying(err error) bool {
	_, limited := githubapp.RetryAfter(err)
	return err != nil && (limited || errors.Is(err, context.Canceled) || !permanent(err) && r.failures < patience)
}
