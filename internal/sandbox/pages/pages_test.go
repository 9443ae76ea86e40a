package pages_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"github.com/contractbot/contractbot/internal/sandbox"
	"github.com/contractbot/contractbot/internal/sandbox/pages"
)

type site struct {
	*testing.T
	sandbox *sandbox.Sandbox
	pull    *sandbox.PullRequest
}

func newSite(t *testing.T) site {
	s := must(sandbox.Start(sandbox.Options{RequiredCheck: "Data contracts"}))
	t.Cleanup(func() { must(0, s.Close()) })
	repo := must(s.Organization("harbor").CreateRepository("checkout", sandbox.Private, sandbox.Files{"a.txt": "old\n"}))
	return site{t, s, must(repo.OpenPullRequest(sandbox.Proposal{Title: "<i>", Commits: []sandbox.Commit{{Write: sandbox.Files{"a.txt": "<new>"}}}}))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shows checks a page's status, and that it has some pieces of HTML in order.
func (s site) shows(path string, status int, pieces ...string) string {
	s.Helper()
	page := httptest.NewRecorder()
	pages.New(s.sandbox).ServeHTTP(page, httptest.NewRequestWithContext(s.Context(), http.MethodGet, path, nil))
	if page.Code != status {
		s.Errorf("%s: got %d, want %d", path, page.Code, status)
	}
	_, body, _ := strings.Cut(page.Body.String(), "This is not GitHub or Slack.")
	rest := body
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			s.Fatalf("%s: %q doesn't come where it should in:\n%s", path, piece, body)
		}
	}
	return body
}

func TestPullRequest(t *testing.T) {
	s := newSite(t)
	must(s.pull.Comment("analyst", "first"))
	must(0, s.pull.Label("producer", "major-bump"))
	must(s.pull.Comment("analyst", "second"))
	s.shows("/", http.StatusOK, `href="/harbor/checkout/pull/1"`, "&lt;i&gt;", "No check yet")
	s.shows("/harbor/checkout/pull/1", http.StatusOK, "Merging is blocked", "opened this", "first", "major-bump", "second", ">old<", "&lt;new&gt;")

	must(s.pull.Merge("admin", sandbox.Bypass))
	s.shows("/harbor/checkout/pull/1", http.StatusOK, "pill merged", "merged this", "&lt;new&gt;")
	s.shows("/harbor/checkout/blob/main/a.txt", http.StatusOK, `id="L1"`, "&lt;new&gt;")
	s.shows("/harbor/checkout/commit/HEAD", http.StatusOK, "Merge pull request #1", "admin", ">old<", "&lt;new&gt;")
	for _, path := range []string{"/harbor/checkout/pull/2", "/harbor/checkout/pull/0", "/harbor/none", "/harbor/checkout/blob/main/none", "/slack/channels/none", "/none"} {
		s.shows(path, http.StatusNotFound, "No such page")
	}
}

func TestCommentsKeepOnlyHarmlessHTML(t *testing.T) {
	s := newSite(t)
	must(s.pull.Comment("analyst", strings.Join([]string{
		"<!-- marker -->", "<details><summary>More</summary>", "**bold** <sub>small</sub>", "</details>",
		"<script>\nalert(1)\n</script>", `<details ontoggle="alert(1)">`, `a <img src=x onerror="alert(1)">`,
		"[link](javascript:alert(1)) <javascript:alert(1)>", "```suggestion\n<script>\n```", "```\n<script>\n```",
	}, "\n\n")))
	page := s.shows("/harbor/checkout/pull/1", http.StatusOK,
		"<details><summary>More</summary>", "<strong>bold</strong> <sub>small</sub>", "</details>", "&lt;/script&gt;", "<ins>&lt;script&gt;</ins>")
	for _, unwanted := range []string{"marker", "<script", "<img", "<details on", `href="javascript`} {
		if strings.Contains(page, unwanted) {
			t.Errorf("%q in:\n%s", unwanted, page)
		}
	}
}

func TestChannel(t *testing.T) {
	s := newSite(t)
	s.sandbox.Slack().SetChannel("#changes", sandbox.Joined)
	credentials := s.sandbox.Credentials()
	post := func(text, thread string) string {
		_, ts, err := slack.New(credentials.SlackToken, slack.OptionAPIURL(credentials.SlackURL)).
			PostMessageContext(t.Context(), "#changes", slack.MsgOptionText(text, false), slack.MsgOptionTS(thread))
		return must(ts, err)
	}
	parent := post("*orders* has a_b_c, `*x*` and &lt;b&gt;", "")
	post(`<https://example.com/?a="&amp;b|link> <javascript:alert(1)|no link>`, "")
	post("_reply_", parent)
	s.shows("/slack/channels/changes", http.StatusOK,
		"<strong>orders</strong> has a_b_c, <code>*x*</code> and &lt;b&gt;", "In the thread", "<em>reply</em>",
		`<a href="https://example.com/?a=&#34;&amp;b">link</a> &lt;javascript`)
}
