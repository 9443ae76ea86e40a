package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const (
	maxLabelName        = 50
	maxLabelDescription = 100
	defaultLabelColor   = "ededed"
)

var labelColor = regexp.MustCompile(`^[[:xdigit:]]{6}$`)

type label struct {
	id          int64
	name        string
	color       string
	description string
}

type labelEvent struct {
	id     int64
	action string
	actor  string
	label  *label
	at     time.Time
}

// Labels returns the names of the labels that the repository defines.
func (r *Repository) Labels() []string {
	r.sandbox.mu.Lock()
	defer r.sandbox.mu.Unlock()
	return labelNames(r.labels)
}

// Labels returns the names of the pull request's labels.
func (p *PullRequest) Labels() []string {
	p.repo.sandbox.mu.Lock()
	defer p.repo.sandbox.mu.Unlock()
	return labelNames(p.labels)
}

// Label puts a label on, creating it if the repository lacks it.
func (p *PullRequest) Label(login, name string) error {
	return p.repo.act(func() error {
		l, ok := findLabel(p.repo.labels, name)
		if !ok {
			l = p.repo.defineLabel(name, defaultLabelColor, "")
		}
		if !slices.Contains(p.labels, l) {
			p.labels = append(p.labels, l)
			p.recordLabel("labeled", login, l)
		}
		return nil
	})
}

// Unlabel takes a label off.
func (p *PullRequest) Unlabel(login, name string) error {
	return p.repo.act(func() error {
		l, ok := findLabel(p.labels, name)
		if !ok {
			return fmt.Errorf("pull request %d has no label %q", p.number, name)
		}
		p.labels = filter(p.labels, func(other *label) bool { return other != l })
		p.recordLabel("unlabeled", login, l)
		return nil
	})
}

func (p *PullRequest) recordLabel(action, actor string, l *label) {
	s := p.repo.sandbox
	p.labelEvents = append(p.labelEvents, labelEvent{s.nextID(), action, actor, l, s.now()})
	p.emit(actor, event{Action: action, Label: p.repo.labelJSON(l)})
}

func (r *Repository) defineLabel(name, color, description string) *label {
	l := &label{r.sandbox.nextID(), name, color, description}
	r.labels = append(r.labels, l)
	return l
}

func findLabel(labels []*label, name string) (*label, bool) {
	return find(labels, func(l *label) bool { return strings.EqualFold(l.name, name) })
}

func labelNames(labels []*label) []string {
	return each(labels, func(l *label) string { return l.name })
}

func getLabel(c *call) *reply {
	l, ok := findLabel(c.repo.labels, c.params["name"])
	if !ok {
		return notFound()
	}
	return respond(http.StatusOK, c.repo.labelJSON(l))
}

func createLabel(c *call) *reply {
	request, refusal := decode[github.Label](c)
	if refusal != nil {
		return refusal
	}
	refuse := func(field, code string) *reply {
		return validationFailed(github.Error{Resource: "Label", Field: field, Code: code})
	}
	name, color := request.GetName(), cmp.Or(request.GetColor(), defaultLabelColor)
	switch _, exists := findLabel(c.repo.labels, name); {
	case name == "":
		return refuse("name", "missing_field")
	case exists:
		return refuse("name", "already_exists")
	case utf8.RuneCountInString(name) > maxLabelName:
		return refuse("name", "invalid")
	case !labelColor.MatchString(color):
		return refuse("color", "invalid")
	case utf8.RuneCountInString(request.GetDescription()) > maxLabelDescription:
		return refuse("description", "invalid")
	}
	return respond(http.StatusCreated, c.repo.labelJSON(c.repo.defineLabel(name, color, request.GetDescription())))
}

func listLabelEvents(c *call) *reply {
	type eventJSON struct {
		github.IssueEvent
		NodeID    *string `json:"node_id"`
		CommitID  null    `json:"commit_id"`
		CommitURL null    `json:"commit_url"`
		App       null    `json:"performed_via_github_app"`
	}
	return list(c, c.pull.labelEvents, func(e labelEvent) eventJSON {
		return eventJSON{
			IssueEvent: github.IssueEvent{
				ID: &e.id, Event: &e.action, Actor: c.sandbox.userJSON(e.actor), CreatedAt: timestamp(e.at),
				URL:   new(fmt.Sprint(c.repo.apiURL(), "/issues/events/", e.id)),
				Label: &github.Label{Name: &e.label.name, Color: &e.label.color},
			},
			NodeID: nodeID("LE", e.id),
		}
	})
}

type labelJSON struct {
	github.Label
	ArchivedAt null `json:"archived_at"`
	ArchivedBy null `json:"archived_by"`
}

func (r *Repository) labelJSON(l *label) *labelJSON {
	return &labelJSON{Label: github.Label{
		ID: &l.id, NodeID: nodeID("LA", l.id), Name: &l.name, Color: &l.color, Description: &l.description, Default: new(false),
		URL: new(r.apiURL() + "/labels/" + url.PathEscape(l.name)),
	}}
}
