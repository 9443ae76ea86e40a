package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/contractbot/contractbot/internal/sandbox"
)

const forever = 1 << 20

var gitIsDown = sandbox.Fault{Path: "/*/*/git-upload-pack", Times: forever}

// tooManyRequests asks for an hour's pause.
func tooManyRequests(path string) sandbox.Fault {
	return sandbox.Fault{Path: path, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}
}

func TestReviewFailsAndRecovers(t *testing.T) {
	w := installed(t, original)
	w.fail(gitIsDown)
	p := w.open(withCoupon)
	p.is(red, "could not be done", "502")
	equal(w, "runs", len(w.repo.CheckRuns(p.Head())), 1)
	w.Recover()
	w.wait(time.Minute)
	p.is(green)

	var tokens []string
	for _, e := range w.Exchanges() {
		var issued struct{ Token string }
		if strings.HasSuffix(e.Path, "/access_tokens") && json.Unmarshal(e.Response, &issued) == nil {
			tokens = append(tokens, issued.Token)
		}
	}
	equal(w, "a token was issued", len(tokens) > 0, true)
	w.omits(w.log.String()+p.everything(), append(tokens, w.Config.WebhookSecret, w.Config.SlackToken)...)
}

func TestBriefFailureShowsNothing(t *testing.T) {
	w := installed(t, original)
	w.fail(sandbox.Fault{Path: "/repos/*/*/compare/**", Times: 2})
	p := w.open(withCoupon)
	p.is(green)
	equal(w, "runs", len(w.repo.CheckRuns(p.Head())), 1)
}

func TestPassingCheckDoesNotOutliveAReviewThatCannotBeDone(t *testing.T) {
	w := installed(t, original, settings("notice_period: 0d"))
	p := w.open(noCustomer).label()
	p.is(green)
	w.fail(sandbox.Fault{Method: "GET", Path: "/repos/*/*/pulls/*", Times: forever})
	p.unlabel()
	p.is(red, "could not be done")
}

func TestExpiredToken(t *testing.T) {
	w := installed(t, original)
	w.troubled = true
	w.ExpireTokens()
	w.open(withCoupon).is(green)
}

func TestRateLimitHoldsBackTheInstallation(t *testing.T) {
	w := installed(t, original)
	w.Fail(tooManyRequests("/repos/**"))
	first := w.open(withCoupon)
	var second pull
	calls, _ := w.during(func() { second = w.open(noCustomer) })
	equal(w, "calls while limited", len(calls), 0)
	w.wait(time.Hour)
	first.is(green)
	second.is(red, "customer_id")
}

func TestWriteThatIsStoredAndThenAnswered502(t *testing.T) {
	w := installed(t, original, settings())
	for _, path := range []string{"check-runs", "issues/*/comments", "pulls/*/reviews", "labels"} {
		w.fail(sandbox.Fault{Method: "POST", Path: "/repos/*/*/" + path, Stored: true})
	}
	p := w.open(noCustomer)
	w.wait(time.Minute)
	equal(w, "runs", len(w.repo.CheckRuns(p.Head())), 1)
	equal(w, "comments", len(p.ours()), 1)
	equal(w, "reviews", len(p.Reviews()), 1)

	w.fail(sandbox.Fault{Method: "POST", Path: "/repos/*/*/issues/*/comments", Stored: true})
	p.say("producer", "/contract help")
	equal(w, "comments", len(p.ours()), 2)

	p.label()
	w.fail(sandbox.Fault{Path: "/chat.postMessage", Stored: true})
	p.unlabel()
	w.heard(changelog, 2, "Called off")
}

func TestInstallationChecksOpenPullRequestsQuietly(t *testing.T) {
	w := newWorld(t)
	w.repo = w.create(w.harbor, "checkout", sandbox.Private, original, settings())
	w.start()
	harmless, breaking := w.open(withCoupon), w.open(noCustomer).label()
	w.do(w.harbor.Install())
	harmless.is(green)
	breaking.is(red, "/contract recheck")
	equal(w, "comments", len(harmless.ours())+len(breaking.ours())+len(breaking.ReviewComments()), 0)
	w.heard(changelog, 0)

	breaking.say("producer", "/contract recheck")
	breaking.is(red, "Notice ends")
	w.heard(changelog, 1)
}

func TestRestartFindsWhatLostWebhooksWouldHaveTold(t *testing.T) {
	w := installed(t, original, settings())
	merged := w.open(withCoupon)
	queued := w.open(readme)
	pushedTo := w.open(sandbox.Files{"NOTES.md": "Notes\n"})
	closed := w.open(orders("2.0.0", customer, inDollars)).label()

	w.stop()
	_, err := merged.Merge("producer")
	w.must(err)
	group, err := queued.Enqueue("producer")
	w.must(err)
	w.must(pushedTo.Push(write(sandbox.Files{"events/refunds.avsc": "{"})))
	w.must(closed.Close())
	w.start()

	pushedTo.is(red, "refunds.avsc")
	w.checkOf(w.repo, group, green)
	w.heard(changelog, 3)
	w.says(fmt.Sprint(w.Slack().Messages(changelog)), "coupon", "Called off")

	w.stop()
	_, writes := w.during(w.start)
	equal(w, "writes after a restart that missed nothing", writes, 0)
}

func TestSweepFindsALostPullRequest(t *testing.T) {
	w := installed(t, original)
	w.DropWebhooks(true)
	p := w.open(noCustomer)
	w.wait(6 * time.Hour)
	p.is(red, "customer_id")
	equal(w, "comments", len(p.ours()), 1)
}
