package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	apiPrefix   = "/api/v3"
	slackPrefix = "/slack/api"
)

// Service is one of the things that the sandbox stands in for.
type Service string

// The services.
const (
	GitHubAPI Service = "github"
	Git       Service = "git"
	SlackAPI  Service = "slack"
)

// Exchange is a request that the sandbox received, and its answer.
type Exchange struct {
	Service Service
	Method  string
	// Path is escaped, and relative to the service: /repos/o/r/pulls,
	// /o/r.git/git-upload-pack, /chat.postMessage.
	Path     string
	Query    url.Values
	Request  []byte
	Status   int
	Response []byte // not kept for git
	Faulted  bool   // the answer came from a Fault
}

// IsWrite reports whether the request tried to change what people see.
func (e Exchange) IsWrite() bool {
	if e.Service == GitHubAPI {
		return e.Method != http.MethodGet && !strings.HasSuffix(e.Path, "/access_tokens")
	}
	return e.Path == postMessagePath
}

// Exchanges returns every request so far, in the order of the answers.
func (s *Sandbox) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.exchanges)
}

// Fault makes requests to any service fail.
type Fault struct {
	Method string // empty for any
	Path   string // a pattern for [Exchange.Path], in which * is one segment and ** any number
	Times  int    // how many requests fail; the default is one
	Status int    // the default is 502
	Header http.Header
	Body   string // the default is a JSON message that names the status
	Stored bool   // the request takes effect all the same
}

// Fail arms a fault. Where several match a request, the oldest applies.
func (s *Sandbox) Fail(fault Fault) {
	fault.Times = max(fault.Times, 1)
	fault.Status = cmp.Or(fault.Status, http.StatusBadGateway)
	fault.Body = cmp.Or(fault.Body, `{"message":"`+http.StatusText(fault.Status)+`"}`)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// Recover disarms all faults.
func (s *Sandbox) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Sandbox) takeFault(e Exchange) *Fault {
	for _, f := range s.faults {
		if f.Times > 0 && cmp.Or(f.Method, e.Method) == e.Method && doublestar.MatchUnvalidated(f.Path, e.Path) {
			f.Times--
			return f
		}
	}
	return nil
}

// serve passes a request to its service, applies faults and keeps the log. It
// and the services' handlers are called without the lock.
func (s *Sandbox) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	e := Exchange{Service: Git, Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.Query(), Request: body}
	handle := s.serveGit
	if path, ok := strings.CutPrefix(e.Path, apiPrefix+"/"); ok {
		e.Service, e.Path, handle = GitHubAPI, "/"+path, s.serveAPI
	} else if path, ok := strings.CutPrefix(e.Path, slackPrefix+"/"); ok {
		e.Service, e.Path, handle = SlackAPI, "/"+path, s.slack.serve
	}

	s.mu.Lock()
	if s.lifetime.Err() != nil {
		s.mu.Unlock()
		http.Error(w, "the sandbox is closed", http.StatusServiceUnavailable)
		return
	}
	s.background.Add(1)
	defer s.background.Done()
	fault := s.takeFault(e)
	s.mu.Unlock()

	var answer *reply
	if fault == nil || fault.Stored {
		answer = handle(r, e)
	}
	if fault != nil {
		e.Faulted = true
		answer = newReply(fault.Status, jsonType, []byte(fault.Body))
		maps.Copy(answer.header, fault.Header)
	}
	e.Status = answer.status
	if e.Service != Git {
		e.Response = answer.body.Bytes()
	}
	s.mu.Lock()
	s.exchanges = append(s.exchanges, e)
	s.mu.Unlock()

	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body.Bytes()) // a client that has left is no fault of ours
}

// reply is an answer that has not been sent yet.
type reply struct {
	status int
	header http.Header
	body   *bytes.Buffer
}

func newReply(status int, contentType string, body []byte) *reply {
	return &reply{status, http.Header{"Content-Type": {contentType}}, bytes.NewBuffer(body)}
}

func (r *reply) Header() http.Header         { return r.header }
func (r *reply) WriteHeader(status int)      { r.status = status }
func (r *reply) Write(p []byte) (int, error) { return r.body.Write(p) }

func (r *reply) with(header, value string) *reply {
	r.header.Set(header, value)
	return r
}
