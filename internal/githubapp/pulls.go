package githubapp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// Pull is a pull request as it is now.
type Pull struct {
	Number              int
	Title, Author, URL  string
	Open, Merged, Draft bool
	Head, Base          string
	// StackBase is the branch at the bottom of its native stack, or else Base.
	StackBase   string
	MergeCommit string
	// MergedAt is cut down to the second.
	MergedAt time.Time
	Labels   []string
	// Repository is the base's.
	Repository *github.Repository
}

func pullOf(p *github.PullRequest) Pull {
	pull := Pull{
		Number: p.GetNumber(), Title: p.GetTitle(), Author: p.GetUser().GetLogin(), URL: p.GetHTMLURL(),
		Open: p.GetState() == "open", Merged: p.GetMerged() || p.MergedAt != nil, Draft: p.GetDraft(),
		Head: p.GetHead().GetSHA(), Base: p.GetBase().GetRef(), StackBase: p.GetBase().GetRef(),
		MergeCommit: p.GetMergeCommitSHA(), MergedAt: p.GetMergedAt().Time, Repository: p.GetBase().GetRepo(),
	}
	for _, label := range p.Labels {
		pull.Labels = append(pull.Labels, label.GetName())
	}
	slices.Sort(pull.Labels)
	return pull
}

// Fingerprint changes with anything in the pull request that a review depends on.
func (p Pull) Fingerprint() string {
	return fmt.Sprintf("%s %q %t %q", p.Head, p.Base, p.Draft, p.Labels)
}

// Pull returns one pull request.
func (r Repo) Pull(ctx context.Context, number int) (Pull, error) {
	request, err := r.API.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/pulls/%d", r.Owner, r.Name, number), nil)
	if err != nil {
		return Pull{}, err
	}
	var answer struct {
		github.PullRequest
		Stack struct{ Base struct{ Ref string } } // which go-github doesn't know
	}
	if _, err := r.API.Do(ctx, request, &answer); err != nil {
		return Pull{}, err
	}
	pull := pullOf(&answer.PullRequest)
	pull.StackBase = cmp.Or(answer.Stack.Base.Ref, pull.Base)
	return pull, nil
}

// OpenPulls lists those that are open.
func (r Repo) OpenPulls(ctx context.Context) ([]Pull, error) {
	return pullsOf(Pages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return r.API.PullRequests.List(ctx, r.Owner, r.Name, &github.PullRequestListOptions{State: "open", ListOptions: page})
	}))
}

// PullsWith lists the pull requests that a commit belongs to.
func (r Repo) PullsWith(ctx context.Context, commit string) ([]Pull, error) {
	return pullsOf(Pages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return r.API.PullRequests.ListPullRequestsWithCommit(ctx, r.Owner, r.Name, commit, &page)
	}))
}

func pullsOf(list []*github.PullRequest, err error) ([]Pull, error) {
	pulls := make([]Pull, len(list))
	for i, p := range list {
		pulls[i] = pullOf(p)
	}
	return pulls, err
}

// LastActors maps what has been done to a pull request to who last did it:
// "closed", or "labeled" or "unlabeled" with a space and the label in lower case.
func (r Repo) LastActors(ctx context.Context, number int) (map[string]string, error) {
	events, err := Pages(func(page github.ListOptions) ([]*github.IssueEvent, *github.Response, error) {
		return r.API.Issues.ListIssueEvents(ctx, r.Owner, r.Name, number, &page)
	})
	actors := map[string]string{}
	for _, event := range events {
		actors[strings.TrimSpace(event.GetEvent()+" "+strings.ToLower(event.GetLabel().GetName()))] = event.GetActor().GetLogin()
	}
	return actors, err
}
