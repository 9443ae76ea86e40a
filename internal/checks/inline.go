package checks

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/markup"
	"github.com/contractbot/contractbot/internal/policy"
	"github.com/contractbot/contractbot/internal/report"
	"github.com/contractbot/contractbot/internal/review"
)

// maxInline is as many comments on lines as anybody reads. The summary has the rest.
const maxInline = 30

// suggestionMark stands between a comment's words and its suggestion.
const suggestionMark = "\n\n<!-- suggestion -->\n"

// Inline keeps one comment on the line of each risky or breaking change. One
// whose finding is gone is removed, unless someone has replied.
func Inline(ctx context.Context, repo githubapp.Repo, number int, commit string, r *review.Review) error {
	login, err := repo.Login(ctx)
	if err != nil {
		return err
	}
	comments, err := githubapp.Pages(func(page github.ListOptions) ([]*github.PullRequestComment, *github.Response, error) {
		return repo.API.PullRequests.ListComments(ctx, repo.Owner, repo.Name, number, &github.PullRequestListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return fmt.Errorf("listing review comments: %w", err)
	}

	items := slices.DeleteFunc(slices.Clone(r.Items), func(item review.Item) bool { return item.Class < compat.Risky })
	// While a file is unreadable its findings are unknown, not gone.
	complete := !slices.ContainsFunc(r.Obstacles, func(o policy.Obstacle) bool { return o.Unreadable })
	room := maxInline
	for _, comment := range comments {
		id, ours := keyOf(comment.GetBody(), comment.User, login)
		if !ours {
			continue
		}
		replied := slices.ContainsFunc(comments, func(c *github.PullRequestComment) bool { return c.GetInReplyTo() == comment.GetID() })
		if i := slices.IndexFunc(items, func(item review.Item) bool { return item.ID == id }); i >= 0 {
			// A suggestion stays as it is, since it is for the line that the comment stands on.
			if words, _, _ := strings.Cut(comment.GetBody(), suggestionMark); !sameText(words, inlineBody(items[i])) {
				body := inlineBody(items[i]) + comment.GetBody()[len(words):]
				_, _, err = repo.API.PullRequests.EditComment(ctx, repo.Owner, repo.Name, comment.GetID(), &github.PullRequestComment{Body: &body})
			}
			items, room = slices.Delete(items, i, i+1), room-1
		} else if complete && !replied {
			_, err = repo.API.PullRequests.DeleteComment(ctx, repo.Owner, repo.Name, comment.GetID())
		}
		if err != nil && !githubapp.Refused(err, http.StatusNotFound) {
			return fmt.Errorf("updating a review comment: %w", err)
		}
	}
	if len(items) == 0 || room <= 0 {
		return nil
	}
	files, err := githubapp.Pages(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return repo.API.PullRequests.ListFiles(ctx, repo.Owner, repo.Name, number, &page)
	})
	if err != nil {
		return fmt.Errorf("listing the changed files: %w", err)
	}
	shown := diffOf(files)
	var drafts []*github.DraftReviewComment
	for i := 0; i < len(items) && len(drafts) < room; i++ {
		if draft, ok := draftOf(items[i], r, shown); ok {
			drafts = append(drafts, draft)
		}
	}
	return postReview(ctx, repo, number, commit, drafts)
}

// draftOf puts an item's comment on a line, if the diff shows one for it.
func draftOf(item review.Item, r *review.Review, shown diff) (*github.DraftReviewComment, bool) {
	body := inlineBody(item)
	at, ok := shown.place(item.Change)
	if gap, mechanical := shown.undo(item, r.Items); mechanical {
		at, body = gap.next, body+suggestionMark+markup.Fence("suggestion", gap.restored)
	}
	return &github.DraftReviewComment{Path: &at.path, Side: &at.side, Line: &at.line, Body: &body}, ok
}

func inlineBody(item review.Item) string {
	heading := "**Risky:** "
	if item.Severity() == compat.Breaking {
		heading = "**Breaking:** "
	}
	paragraphs := []string{heading + report.Text(report.Sentences(item.Consequence(), report.Aside(item.Finding), report.Reach(item)))}
	if len(item.Hit) > 0 {
		paragraphs = append(paragraphs, "Hits "+report.WhoIsHit(item, report.Consumer)+".")
	}
	paragraphs = append(paragraphs, report.Text(item.Fix)+" <sub>`"+item.Rule.ID+"`</sub>")
	return marker(item.ID) + strings.Join(paragraphs, "\n\n")
}

func postReview(ctx context.Context, repo githubapp.Repo, number int, commit string, drafts []*github.DraftReviewComment) error {
	if drafts == nil {
		return nil
	}
	_, _, err := repo.API.PullRequests.CreateReview(ctx, repo.Owner, repo.Name, number, &github.PullRequestReviewRequest{
		CommitID: &commit, Event: new("COMMENT"), Comments: drafts,
		Body: new(report.Count(len(drafts), "contract change") + " that consumers would notice. The summary comment has the verdict."),
	})
	// One line outside GitHub's diff gets the whole review refused. The summary says it all too.
	if err != nil && !githubapp.Refused(err, http.StatusUnprocessableEntity) {
		return fmt.Errorf("posting the review: %w", err)
	}
	return nil
}
