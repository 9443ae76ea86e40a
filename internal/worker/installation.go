package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/store"
	"github.com/contractbot/contractbot/internal/task"
)

const (
	// A sweep costs each repository two calls, of an installation's 5,000 an hour.
	sweepEvery = 6 * time.Hour
	// GitHub can deliver an event again for up to a week.
	keepEvents = 8 * contract.Day
	// A job that has not run for a quarter is taken to be gone.
	keepLineage = 92 * contract.Day
)

// sweep catches up with all that happened while events were lost.
func (r *run) sweep(ctx context.Context) error {
	r.runAgainBy(r.Now().Add(sweepEvery))
	ids, err := r.GitHub.Installations(ctx)
	if err != nil {
		return fmt.Errorf("listing installations: %w", err)
	}
	known, err := r.Store.Installations(ctx)
	if err != nil {
		return err
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.Prune(r.Now().Add(-keepEvents), r.Now().Add(-keepLineage))
		for _, id := range slices.AppendSeq(ids, maps.Values(known)) {
			tx.WantLater(task.Task{Kind: task.Installation, Installation: id, Ref: everyRepository})
		}
	})
}

// everyRepository is the Ref of an installation's task that surveys all its
// repositories, and not only the new ones.
const everyRepository = "all"

func (r *run) listRepositories(ctx context.Context) error {
	listed, err := r.GitHub.Installation(r.task.Installation).Repositories(ctx)
	if err != nil && !githubapp.Uninstalled(err) {
		return fmt.Errorf("listing repositories: %w", err)
	}
	var repos []store.Repository
	for _, repo := range listed {
		if !repo.GetArchived() {
			repos = append(repos, repositoryOf(repo, r.task.Installation))
		}
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		if tx.SaveInstallation(r.task.Installation, repos) {
			tx.ReviewAgain(r.task.Installation, sensitive)
		}
		tx.Survey(r.task.Installation, r.task.Ref == everyRepository)
	})
}

func sensitive(p store.Pull) bool { return p.Sensitive }

func repositoryOf(repo *github.Repository, installation int64) store.Repository {
	return store.Repository{
		ID: repo.GetID(), Installation: installation, Owner: repo.GetOwner().GetLogin(), Name: repo.GetName(),
		DefaultBranch: repo.GetDefaultBranch(), Private: repo.GetPrivate(),
	}
}

func (r *run) survey(ctx context.Context) error {
	pulls, err := r.github.OpenPulls(ctx)
	if err != nil {
		return fmt.Errorf("listing pull requests: %w", err)
	}
	fingerprints := map[int]string{}
	for _, pull := range pulls {
		fingerprints[pull.Number] = pull.Fingerprint()
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.WantLater(task.ForBranch(r.repo.ID, r.repo.DefaultBranch))
		tx.SurveyPulls(r.repo, fingerprints)
	})
}

func (r *run) reviewWaiting(ctx context.Context) error {
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.ReviewAgain(r.repo.Installation, func(p store.Pull) bool { return p.Repository == r.repo.ID && p.Sensitive })
	})
}
