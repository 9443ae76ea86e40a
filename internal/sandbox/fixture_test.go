package sandbox_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/sandbox"
	"github.com/contractbot/contractbot/internal/sandbox/openapi"
)

const (
	owner     = "harbor"
	name      = "checkout"
	checkName = "Data contracts"
	main      = sandbox.DefaultBranch
	day       = 24 * time.Hour
)

var epoch = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)

// fixture is a sandbox with one private repository, the App installed on it,
// real clients, and a receiver of webhooks.
type fixture struct {
	*testing.T
	sandbox   *sandbox.Sandbox
	org       *sandbox.Account
	repo      *sandbox.Repository
	app       *github.Client
	client    *github.Client
	transport *ghinstallation.Transport

	// malformed is set by a test whose requests break the description on purpose.
	malformed bool

	skipped atomic.Int64
	mu      sync.Mutex
	events  []any
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t}
	s := must(sandbox.Start(sandbox.Options{RequiredCheck: checkName, Now: func() time.Time { return epoch.Add(time.Duration(f.skipped.Load())) }}))
	f.sandbox, f.org = s, s.Organization(owner)
	receiver := httptest.NewServer(http.HandlerFunc(f.receive))
	t.Cleanup(func() {
		if !f.malformed {
			openapi.Assert(t, s)
		}
		f.ok(s.Close())
		receiver.Close()
	})
	s.SetWebhookURL(receiver.URL)
	f.repo = must(f.org.CreateRepository(name, sandbox.Private, sandbox.Files{"orders.txt": numbered(nil), "docs/a b.md": "text\n"}))
	f.ok(f.org.Install())

	apps := f.appTransport(s.Credentials().AppID)
	f.transport = ghinstallation.NewFromAppsTransport(apps, f.org.InstallationID())
	f.app, f.client = f.newClient(apps), f.newClient(f.transport)
	return f
}

func (f *fixture) skip(d time.Duration) { f.skipped.Add(int64(d)) }

func (f *fixture) appTransport(id int64) *ghinstallation.AppsTransport {
	credentials := f.sandbox.Credentials()
	apps := must(ghinstallation.NewAppsTransport(&http.Transport{}, id, credentials.PrivateKey))
	apps.BaseURL = credentials.GitHubURL + "/api/v3"
	return apps
}

func (f *fixture) newClient(transport http.RoundTripper) *github.Client {
	url := f.sandbox.Credentials().GitHubURL
	return must(github.NewClient(&http.Client{Transport: transport}).WithEnterpriseURLs(url, url))
}

func (f *fixture) receive(w http.ResponseWriter, r *http.Request) {
	payload, err := github.ValidatePayload(r, []byte(f.sandbox.Credentials().WebhookSecret))
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	event, err := github.ParseWebHook(github.WebHookType(r), payload)
	if err != nil {
		f.Errorf("%s: %v", github.WebHookType(r), err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, event)
}

// received returns the events of one type, so far.
func received[E any](f *fixture) (events []*E) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, event := range f.events {
		if e, ok := event.(*E); ok {
			events = append(events, e)
		}
	}
	return events
}

func newest[E any](f *fixture) *E {
	f.Helper()
	events := received[E](f)
	if len(events) == 0 {
		f.Fatalf("no %T arrived", new(E))
	}
	return events[len(events)-1]
}

// numbered is forty lines that name their number, but for the replaced ones.
func numbered(replaced map[int]string) string {
	var text strings.Builder
	for n := 1; n <= 40; n++ {
		line, ok := replaced[n]
		if !ok {
			line = fmt.Sprint("line ", n)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func edit(replaced map[int]string) sandbox.Commit { return write("orders.txt", numbered(replaced)) }

func write(path, content string) sandbox.Commit {
	return sandbox.Commit{Write: sandbox.Files{path: content}}
}

func (f *fixture) open(commits ...sandbox.Commit) *sandbox.PullRequest {
	return must(f.repo.OpenPullRequest(sandbox.Proposal{Commits: commits}))
}

func (f *fixture) pull(p *sandbox.PullRequest) *github.PullRequest {
	return got(f.client.PullRequests.Get(f.Context(), owner, name, p.Number()))
}

func (f *fixture) conclude(sha, conclusion string) *github.CheckRun {
	return got(f.client.Checks.CreateCheckRun(f.Context(), owner, name,
		github.CreateCheckRunOptions{Name: checkName, HeadSHA: sha, Conclusion: &conclusion}))
}

func (f *fixture) content(path string) string {
	file, _, _, err := f.client.Repositories.GetContents(f.Context(), owner, name, path, nil)
	f.ok(err)
	return must(file.GetContent())
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("got %v, want %v", err, want)
	}
}

func equal[T any](f *fixture, got, want T) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %+v, want %+v", got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func got[T any](value T, _ *github.Response, err error) T { return must(value, err) }

func status[T any](_ T, response *github.Response, err error) int {
	if response == nil {
		panic(err)
	}
	return response.StatusCode
}
