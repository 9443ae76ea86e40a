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
	// A survey costs three calls, of an installation's 5,000 an hour. So each sweep
	// surveys a few of its repositories, and any that have gone too long without.
	surveysASweep  = 12
	longestUnswept = 6 * time.Hour
	// GitHub can deliver an event again for up to a week.
	keepEvents = 8 * contract.Day
	// A job that has not run for a quarter is taken to be gone.
	keepLineage = 92 * contract.Day
)

// sweep catches up with all that happened while events were lost.
func (r *run) sweep(ctx context.Context) error {
	r.runAgainBy(r.Now().Add(r.SweepInterval))
	// It is asked only once, and better here than by the first review.
	if _, err := r.GitHub.Login(ctx); err != nil {
		return err
	}
	ids, err := r.GitHub.Installations(ctx)
	if err != nil {
		return fmt.Errorf("listing installations: %w", err)
	}
	known, err := r.Store.Installations(ctx)
	if err != nil {
		return err
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.ForgetEvents(r.Now().Add(-keepEvents))
		for _, id := range slices.AppendSeq(ids, maps.Values(known)) {
			tx.WantLater(task.ForInstallation(id))
			if tx.ForgetJobs(id, r.Now().Add(-keepLineage)) {
				tx.ReviewAgain(id, sensitive)
			}
		}
		tx.Want(task.Task{Kind: task.Redeliver})
	})
}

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
	hadSettings, err := r.Store.HasRepository(ctx, r.task.Installation, organizationRepository)
	if err != nil {
		return err
	}
	affected := sensitive
	if hadSettings != slices.ContainsFunc(repos, func(repo store.Repository) bool { return repo.Name == organizationRepository }) {
		affected = readsFiles
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		if tx.SaveInstallation(r.task.Installation, repos) {
			tx.ReviewAgain(r.task.Installation, affected)
		}
		tx.Survey(r.task.Installation, r.Now().Add(-longestUnswept), r.Now().Add(-r.SweepInterval/2), surveysASweep)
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
	queued, err := r.github.Refs(ctx, queuePrefix)
	if err != nil {
		return fmt.Errorf("listing merge groups: %w", err)
	}
	var groups []task.Task
	for ref, commit := range queued {
		groups = append(groups, task.ForGroup(r.repo.ID, ref, commit))
	}
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.WantLater(task.ForBranch(r.repo.ID, r.repo.DefaultBranch))
		tx.SurveyGroups(groups)
		tx.SurveyPulls(r.repo, fingerprints)
	})
}

func (r *run) reviewWaiting(ctx context.Context) error {
	return r.Store.Write(ctx, func(tx *store.Tx) {
		tx.ReviewAgain(r.repo.Installation, func(p store.Pull) bool { return p.Repository == r.repo.ID && p.Sensitive })
	})
}
