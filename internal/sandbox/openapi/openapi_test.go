package openapi_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/contractbot/contractbot/internal/sandbox"
	"github.com/contractbot/contractbot/internal/sandbox/openapi"
)

func TestCheck(t *testing.T) {
	if err := openapi.Check(); errors.Is(err, openapi.ErrNoDescription) {
		t.Skip(err)
	}
	const label = `{"id":1,"node_id":"L","url":"https://example.com/l","name":"x","description":null,
		"color":"ffffff","default":false,"archived_at":null,"archived_by":null}`
	answer := func(old, replacement string) func(*sandbox.Exchange) {
		return func(e *sandbox.Exchange) { e.Response = []byte(strings.Replace(label, old, replacement, 1)) }
	}
	listPulls := func(query url.Values) func(*sandbox.Exchange) {
		return func(e *sandbox.Exchange) {
			e.Method, e.Path, e.Query, e.Request = http.MethodGet, "/repos/o/r/pulls", query, nil
			e.Status, e.Response = http.StatusOK, []byte("[]")
		}
	}
	for name, test := range map[string]struct {
		change func(*sandbox.Exchange)
		want   string // empty if it conforms
	}{
		"as described":        {func(*sandbox.Exchange) {}, ""},
		"a fault's answer":    {func(e *sandbox.Exchange) { e.Status, e.Faulted = http.StatusBadGateway, true }, ""},
		"a described query":   {listPulls(url.Values{"state": {"all"}, "page": {"2"}}), ""},
		"unknown path":        {func(e *sandbox.Exchange) { e.Path = "/repositories/1" }, "no such operation"},
		"unknown method":      {func(e *sandbox.Exchange) { e.Method = http.MethodPut }, "no such operation"},
		"unknown status":      {func(e *sandbox.Exchange) { e.Status = http.StatusOK }, "no such status"},
		"unknown parameter":   {listPulls(url.Values{"status": {"open"}}), "no such query parameter"},
		"bad parameter":       {listPulls(url.Values{"state": {"merged"}}), "query parameter state"},
		"incomplete request":  {func(e *sandbox.Exchange) { e.Request = []byte(`{}`) }, "missing property 'name'"},
		"absent request":      {func(e *sandbox.Exchange) { e.Request = nil }, "request:"},
		"incomplete response": {answer(`"description":null,`, ""), "missing property 'description'"},
		"forbidden null":      {answer(`"ffffff"`, "null"), "/color"},
		"bad format":          {answer("https://example.com/l", "l"), "/url"},
	} {
		t.Run(name, func(t *testing.T) {
			e := sandbox.Exchange{
				Service: sandbox.GitHubAPI, Method: http.MethodPost, Path: "/repos/o/r/labels",
				Request: []byte(`{"name":"x"}`), Status: http.StatusCreated, Response: []byte(label),
			}
			test.change(&e)
			err := openapi.Check(e)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
