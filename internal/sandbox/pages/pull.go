package pages

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/contractbot/contractbot/internal/sandbox"
	"github.com/contractbot/contractbot/internal/sandbox/frame"
)

// heading is what a list shows of a pull request.
type heading struct {
	sandbox.Overview
	Labels []string
	Check  sandbox.CheckRun // with no ID where there is none
}

func headingOf(p *sandbox.PullRequest) heading {
	check, _ := p.Check()
	return heading{p.Overview(), p.Labels(), check}
}

// post is a comment, wherever it stands.
type post struct {
	ID        int64
	Author    string
	Body      template.HTML
	At        time.Time
	Verb      string // what happened then, if more than posting
	Reactions []string
}

// entry is a post or an activity.
type entry struct {
	id       int64
	Post     *post
	Activity *sandbox.Activity
}

var reactions = map[string]string{
	"+1": "👍", "-1": "👎", "laugh": "😄", "confused": "😕", "heart": "❤️", "hooray": "🎉", "rocket": "🚀", "eyes": "👀",
}

func pull(w http.ResponseWriter, r *http.Request, repo *sandbox.Repository) {
	pulls := repo.PullRequests()
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil || number < 1 || number > len(pulls) {
		missing(w)
		return
	}
	p := pulls[number-1]
	changed, err := p.Files()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	head := headingOf(p)
	frame.Show(w, http.StatusOK, pullPage, struct {
		heading
		Conversation []entry
		Diff         diff
	}{head, conversation(p, head.Overview), annotate(changed, head.Check.Annotations, p.ReviewComments())})
}

func conversation(p *sandbox.PullRequest, overview sandbox.Overview) (entries []entry) {
	for _, activity := range overview.History {
		e := entry{id: activity.ID, Activity: &activity}
		if activity.Action == "opened" && overview.Body != "" {
			e.Post, e.Activity = &post{ID: activity.ID, Author: overview.Author, Body: markdown(overview.Body, nil), At: activity.At}, nil
		}
		entries = append(entries, e)
	}
	for _, c := range p.Comments() {
		comment := &post{ID: c.ID, Author: c.Author, Body: markdown(c.Body, nil), At: c.Updated}
		if c.Edits > 0 {
			comment.Verb = "edited"
		}
		for _, reaction := range c.Reactions {
			comment.Reactions = append(comment.Reactions, reactions[reaction])
		}
		entries = append(entries, entry{id: c.ID, Post: comment})
	}
	for _, review := range p.Reviews() {
		if body := markdown(review.Body, nil); body != "" {
			entries = append(entries, entry{id: review.ID, Post: &post{ID: review.ID, Author: review.Author, Body: body, At: review.Submitted, Verb: "reviewed"}})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return entries
}
