package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/sandbox"
)

func TestDropAndRedeliver(t *testing.T) {
	f := setup(t)
	p := f.open(write("a", "a"))
	f.sandbox.DropWebhooks(true)
	must(p.Comment("analyst", "lost"))
	f.sandbox.DropWebhooks(false)
	equal(f, len(received[github.IssueCommentEvent](f)), 0)

	deliveries := f.sandbox.Deliveries()
	lost := deliveries[len(deliveries)-1]
	again := f.sandbox.Redeliver(lost)
	equal(f, []int{lost.Status, again.Status}, []int{0, http.StatusOK})
	equal(f, again.GUID, lost.GUID)
	equal(f, newest[github.IssueCommentEvent](f).GetInstallation().GetID(), f.org.InstallationID())
}

// The receiver writes before it answers, and hears of its own write.
func TestReceiverMayCallBack(t *testing.T) {
	f := setup(t)
	p := f.open(write("a", "a"))
	echo := make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if github.WebHookType(r) == "issue_comment" {
			close(echo)
			return
		}
		got(f.client.Issues.CreateComment(t.Context(), owner, name, 1, &github.IssueComment{Body: new("noted")}))
	}))
	defer receiver.Close()
	f.sandbox.SetWebhookURL(receiver.URL)
	f.ok(p.Label("producer", "major-bump"))
	equal(f, len(p.Comments()), 1)
	select {
	case <-echo:
	case <-time.After(time.Minute):
		t.Error("the App's own comment caused no webhook")
	}
}

func TestFaults(t *testing.T) {
	f := setup(t)
	p := f.open(write("a", "a"))
	comment := func() (*github.IssueComment, *github.Response, error) {
		return f.client.Issues.CreateComment(t.Context(), owner, name, 1, &github.IssueComment{Body: new("x")})
	}
	f.sandbox.Fail(sandbox.Fault{Method: http.MethodPost, Path: "/repos/**/comments", Stored: true})
	f.sandbox.Fail(sandbox.Fault{Path: "/repos/**", Times: 100, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"7"}}})
	equal(f, status(comment()), http.StatusBadGateway)
	_, response, _ := comment()
	equal(f, response.Header.Get("Retry-After"), "7")
	equal(f, len(p.Comments()), 1)
	f.sandbox.Recover()
	got(comment())

	var writes []int
	for _, e := range f.sandbox.Exchanges() {
		if e.IsWrite() {
			writes = append(writes, e.Status)
		}
	}
	equal(f, writes, []int{502, 429, 201})
}
