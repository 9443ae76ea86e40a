// Package pages shows what is in a sandbox to a browser: its pull requests, commits
// and files, at the addresses that its API gives for them, and its Slack channels.
package pages

import (
	"embed"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/sandbox"
	"github.com/contractbot/contractbot/internal/sandbox/frame"
)

//go:embed templates
var templates embed.FS

var (
	channelPage = parse("channel")
	commitPage  = parse("commit")
	filePage    = parse("file")
	indexPage   = parse("index")
	missingPage = parse("missing")
	pullPage    = parse("pull")
)

func parse(name string) frame.Page {
	return frame.Parse(templates, template.FuncMap{
		"markdown": func(text string) template.HTML { return markdown(text, nil) },
		"time":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") },
		"isApp":    func(login string) bool { return login == sandbox.AppLogin },
		"name":     func(login string) string { return strings.TrimSuffix(login, "[bot]") },
	}, "templates/parts.html", "templates/"+name+".html")
}

// Link is an address elsewhere, for the index to lead to.
type Link struct{ Text, URL string }

type site struct {
	sandbox *sandbox.Sandbox
	links   []Link
}

// New returns the pages, for [sandbox.Sandbox.Mount]. They show everything to everybody.
func New(s *sandbox.Sandbox, links ...Link) http.Handler {
	site, routes := site{s, links}, http.NewServeMux()
	routes.HandleFunc("GET /{$}", site.index)
	routes.HandleFunc("GET /slack/channels/{channel}", site.channel)
	routes.HandleFunc("GET /{owner}/{repo}", site.inRepository(site.repository))
	routes.HandleFunc("GET /{owner}/{repo}/pull/{number}", site.inRepository(pull))
	routes.HandleFunc("GET /{owner}/{repo}/commit/{revision}", site.inRepository(commit))
	routes.HandleFunc("GET /{owner}/{repo}/blob/{revision}/{path...}", site.inRepository(file))
	routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { missing(w) })
	return routes
}

// ChannelURL is the address of a Slack channel's page.
func ChannelURL(s *sandbox.Sandbox, channel string) string {
	return s.Credentials().GitHubURL + "/slack/channels/" + strings.TrimPrefix(channel, "#")
}

func missing(w http.ResponseWriter) { frame.Show(w, http.StatusNotFound, missingPage, struct{}{}) }

func (s site) inRepository(show func(http.ResponseWriter, *http.Request, *sandbox.Repository)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if repo, ok := s.sandbox.Repository(r.PathValue("owner") + "/" + r.PathValue("repo")); ok {
			show(w, r, repo)
		} else {
			missing(w)
		}
	}
}

type listing struct {
	Links        []Link
	Repositories []repositoryListing
	Channels     []channelListing
}

type repositoryListing struct {
	Name  string
	Pulls []heading // newest first
}

func (s site) index(w http.ResponseWriter, _ *http.Request) { s.list(w, s.sandbox.Repositories()...) }

func (s site) repository(w http.ResponseWriter, _ *http.Request, repo *sandbox.Repository) {
	s.list(w, repo)
}

func (s site) list(w http.ResponseWriter, repositories ...*sandbox.Repository) {
	page := listing{Links: s.links, Channels: s.channels()}
	for _, repo := range repositories {
		listed := repositoryListing{Name: repo.FullName()}
		for _, p := range slices.Backward(repo.PullRequests()) {
			listed.Pulls = append(listed.Pulls, headingOf(p))
		}
		page.Repositories = append(page.Repositories, listed)
	}
	frame.Show(w, http.StatusOK, indexPage, page)
}
