package sandbox_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
)

func output(annotations int) *github.CheckRunOutput {
	o := &github.CheckRunOutput{Title: new("title"), Summary: new("summary")}
	for range annotations {
		o.Annotations = append(o.Annotations, &github.CheckRunAnnotation{
			Path: new("a"), StartLine: new(1), EndLine: new(2), AnnotationLevel: new("failure"), Message: new("broken"),
		})
	}
	return o
}

func TestCheckRuns(t *testing.T) {
	f := setup(t)
	p := f.open(write("a", "a"))
	id := got(f.client.Checks.CreateCheckRun(t.Context(), owner, name,
		github.CreateCheckRunOptions{Name: checkName, HeadSHA: p.Head(), Status: new("in_progress"), Output: output(50)})).GetID()
	update := func(options github.UpdateCheckRunOptions) int {
		options.Name = checkName
		return status(f.client.Checks.UpdateCheckRun(t.Context(), owner, name, id, options))
	}
	long := output(2)
	long.Text = new(strings.Repeat("é", 40000))
	equal(f, update(github.UpdateCheckRunOptions{Conclusion: new("failure"), Output: long}), http.StatusOK)
	equal(f, update(github.UpdateCheckRunOptions{Status: new("in_progress")}), http.StatusUnprocessableEntity)
	equal(f, update(github.UpdateCheckRunOptions{Conclusion: new("success")}), http.StatusUnprocessableEntity)
	run, _ := p.Check()
	equal(f, []int{len(run.Annotations), len(run.Text)}, []int{52, 65534})

	second := f.conclude(p.Head(), "success")
	list := func(options github.ListCheckRunsOptions) []*github.CheckRun {
		return got(f.client.Checks.ListCheckRunsForRef(t.Context(), owner, name, p.Head(), &options)).CheckRuns
	}
	equal(f, list(github.ListCheckRunsOptions{CheckName: new(checkName), AppID: second.App.ID}), []*github.CheckRun{second})
	equal(f, len(list(github.ListCheckRunsOptions{Filter: new("all")})), 2)
	equal(f, len(list(github.ListCheckRunsOptions{AppID: new(int64(1))})), 0)

	f.ok(f.repo.RerunCheck("producer", id))
	f.ok(f.repo.RerunSuite("producer", p.Head()))
	equal(f, slices.ContainsFunc(received[github.CheckRunEvent](f), func(e *github.CheckRunEvent) bool {
		return e.GetAction() == "rerequested" && e.GetCheckRun().GetID() == id
	}), true)
	equal(f, slices.ContainsFunc(received[github.CheckSuiteEvent](f), func(e *github.CheckSuiteEvent) bool {
		return e.GetAction() == "rerequested" && e.GetCheckSuite().GetHeadSHA() == p.Head()
	}), true)
}

func TestCheckRunLimits(t *testing.T) {
	f := setup(t)
	f.malformed = true
	type options = github.CreateCheckRunOptions
	for problem, spoil := range map[string]func(*options){
		"unknown commit":     func(o *options) { o.HeadSHA = strings.Repeat("1", 40) },
		"branch for a SHA":   func(o *options) { o.HeadSHA = main },
		"no conclusion":      func(o *options) { o.Status = new("completed") },
		"GitHub's own":       func(o *options) { o.Conclusion = new("stale") },
		"no title":           func(o *options) { o.Output.Title = nil },
		"summary in bytes":   func(o *options) { o.Output.Summary = new(strings.Repeat("é", 32768)) },
		"51 annotations":     func(o *options) { o.Output = output(51) },
		"line zero":          func(o *options) { o.Output.Annotations[0].StartLine = new(0) },
		"columns over lines": func(o *options) { o.Output.Annotations[0].StartColumn = new(1) },
		"long title":         func(o *options) { o.Output.Annotations[0].Title = new(strings.Repeat("x", 256)) },
		"long action label": func(o *options) {
			o.Actions = []*github.CheckRunAction{{Label: strings.Repeat("x", 21), Description: "d", Identifier: "i"}}
		},
	} {
		request := options{Name: checkName, HeadSHA: f.repo.Tip(main), Output: output(1)}
		spoil(&request)
		if code := status(f.client.Checks.CreateCheckRun(t.Context(), owner, name, request)); code != http.StatusUnprocessableEntity {
			t.Errorf("%s: got %d, want 422", problem, code)
		}
	}
	equal(f, len(f.repo.CheckRuns(f.repo.Tip(main))), 0)
}
