package githubapp_test

import (
	"net/http"
	"testing"

	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/sandbox"
)

// These are answers that the sandbox never gives by itself.
func TestRequirementOnOtherGitHubs(t *testing.T) {
	box, err := sandbox.Start(sandbox.Options{})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	defer box.Close()
	harbor, credentials := box.Organization("harbor"), box.Credentials()
	_, err = harbor.CreateRepository("checkout", sandbox.Private, sandbox.Files{"README.md": "Checkout\n"})
	must(err)
	must(harbor.Install())
	app, err := githubapp.New(githubapp.Config{ID: credentials.AppID, PrivateKey: credentials.PrivateKey, WebURL: credentials.GitHubURL})
	must(err)

	const rules, branch = "/repos/*/*/rules/**", "/repos/*/*/branches/**"
	for name, c := range map[string]struct {
		path    string
		status  int
		body    string
		want    githubapp.Requirement
		unknown bool
	}{
		"no rulesets at all":    {path: rules, status: http.StatusNotFound},
		"an empty repository":   {path: branch, status: http.StatusNotFound},
		"hidden protection":     {path: branch, body: `{"protected": true}`, unknown: true},
		"names with no sources": {path: branch, body: `{"protection": {"required_status_checks": {"contexts": ["c"]}}}`, want: githubapp.FromAnyone},
		"protection turned off": {path: branch, body: `{"protection": {"required_status_checks": {"enforcement_level": "off", "contexts": ["c"]}}}`},
		"a new kind of rule, and two that differ": {path: rules, want: githubapp.FromThisApp, body: `[{"type": "new", "parameters": {"n": 1}},
			{"parameters": {"required_status_checks": [{"context": "c", "integration_id": 4242}]}}, {"parameters": {"required_status_checks": [{"context": "c"}]}}]`},
	} {
		box.Fail(sandbox.Fault{Path: c.path, Status: max(c.status, http.StatusOK), Body: c.body})
		got, err := app.Installation(harbor.InstallationID()).Repo("harbor", "checkout").Requirement(t.Context(), "main", "c")
		if got != c.want || (err != nil) != c.unknown {
			t.Errorf("%s: got %d and %v, want %d", name, got, err, c.want)
		}
	}
}
