// Package openapi checks what a sandbox was asked, and what it answered, against
// GitHub's own OpenAPI description. It is for tests only.
package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/contractbot/contractbot/internal/sandbox"
)

// Variable holds the path of the description: generated/api.github.com.json in
// the npm package @octokit/openapi.
const Variable = "CONTRACTBOT_TEST_GITHUB_OPENAPI"

// ErrNoDescription means that nothing could be checked.
var ErrNoDescription = errors.New("not checked against GitHub's OpenAPI description: " + Variable + " is unset")

// generalStatuses can come from any operation. The description says so in
// prose, and lists them only here and there.
var generalStatuses = []int{
	http.StatusMovedPermanently, http.StatusTemporaryRedirect,
	http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusTooManyRequests,
}

var load = sync.OnceValues(func() (*description, error) {
	path := os.Getenv(Variable)
	if path == "" {
		return nil, ErrNoDescription
	}
	return read(path)
})

// Test is the part of testing.TB that Assert uses.
type Test interface {
	Helper()
	Log(args ...any)
	Error(args ...any)
}

// Assert fails the test unless every exchange that the sandbox has seen
// conforms. With no description it says so, and leaves the test's result alone.
func Assert(t Test, s *sandbox.Sandbox) {
	t.Helper()
	if err := Check(s.Exchanges()...); errors.Is(err, ErrNoDescription) {
		t.Log(err)
	} else if err != nil {
		t.Error(err)
	}
}

// Check returns all the ways in which exchanges with GitHub's REST API depart
// from the description. It passes over other services, and answers made by faults.
func Check(exchanges ...sandbox.Exchange) error {
	d, err := load()
	if err != nil {
		return err
	}
	var problems []error
	for _, e := range exchanges {
		if e.Service != sandbox.GitHubAPI {
			continue
		}
		if err := d.check(e); err != nil {
			problems = append(problems, fmt.Errorf("%s %s: %w", e.Method, e.Path, err))
		}
	}
	return errors.Join(problems...)
}

func (d *description) check(e sandbox.Exchange) error {
	op := d.find(e.Method, e.Path)
	if op == nil {
		return errors.New("no such operation")
	}
	return errors.Join(d.checkQuery(op, e), d.checkRequest(op, e), d.checkResponse(op, e))
}

func (d *description) checkQuery(op *operation, e sandbox.Exchange) error {
	for name := range e.Query {
		i := slices.IndexFunc(op.Parameters, func(p parameter) bool { return p.In == "query" && p.Name == name })
		if i < 0 {
			return fmt.Errorf("no such query parameter: %s", name)
		}
		p, value := op.Parameters[i], e.Query.Get(name)
		if p.Schema.Type == "string" {
			value = strconv.Quote(value)
		}
		if err := d.validate(p.location+"/schema", []byte(value)); err != nil {
			return fmt.Errorf("query parameter %s: %w", name, err)
		}
	}
	return nil
}

func (d *description) checkRequest(op *operation, e sandbox.Exchange) error {
	switch {
	// Clients spell "no body" as null, too.
	case !op.RequestBody.Required && slices.Contains([]string{"", "null"}, string(bytes.TrimSpace(e.Request))):
		return nil
	case !op.RequestBody.hasJSON():
		return errors.New("request: the operation takes no body")
	}
	if err := d.validate(op.location+"/requestBody"+jsonSchema, e.Request); err != nil {
		return fmt.Errorf("request: %w", err)
	}
	return nil
}

func (d *description) checkResponse(op *operation, e sandbox.Exchange) error {
	if e.Faulted {
		return nil
	}
	status := strconv.Itoa(e.Status)
	response, listed := op.Responses[status]
	schema := "/components/schemas/basic-error"
	switch {
	case !listed && !slices.Contains(generalStatuses, e.Status):
		return fmt.Errorf("no such status: %d", e.Status)
	case response.Ref != "" && d.Components.Responses[response.name()].hasJSON():
		schema = "/components/responses/" + response.name() + jsonSchema
	case response.hasJSON():
		schema = op.location + "/responses/" + status + jsonSchema
	case len(e.Response) == 0:
		return nil
	}
	if err := d.validate(schema, e.Response); err != nil {
		return fmt.Errorf("response %d: %w", e.Status, err)
	}
	return nil
}

func (d *description) validate(location string, document []byte) error {
	schema, err := d.schema(location)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}
