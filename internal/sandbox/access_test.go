package sandbox_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/sandbox"
)

func (f *fixture) repositoryStatus(client *github.Client, owner, name string) int {
	return status(client.Repositories.Get(f.Context(), owner, name))
}

func TestAppAuthentication(t *testing.T) {
	f := setup(t)
	equal(f, got(f.app.Apps.Get(t.Context(), "")).GetSlug()+"[bot]", sandbox.AppLogin)
	equal(f, got(f.app.Apps.ListInstallations(t.Context(), nil))[0].GetAccount().GetLogin(), owner)
	equal(f, status(f.newClient(f.appTransport(1)).Apps.Get(t.Context(), "")), http.StatusUnauthorized)
	equal(f, status(f.client.Apps.Get(t.Context(), "")), http.StatusUnauthorized)
	equal(f, f.repositoryStatus(f.app, owner, name), http.StatusUnauthorized)
	equal(f, status(f.app.Apps.CreateInstallationToken(t.Context(), 1, nil)), http.StatusNotFound)

	token := must(f.transport.Token(t.Context()))
	equal(f, strings.HasPrefix(token, "ghs_") && len(token) > 100, true)
	f.sandbox.ExpireTokens()
	equal(f, f.repositoryStatus(f.client, owner, name), http.StatusUnauthorized)
}

func TestTokensReachOnlyTheirInstallation(t *testing.T) {
	f := setup(t)
	other := f.sandbox.Organization("lighthouse")
	f.ok(other.Install(must(other.CreateRepository("billing", sandbox.Private, nil))))
	equal(f, f.repositoryStatus(f.client, "lighthouse", "billing"), http.StatusNotFound)

	later := must(f.org.CreateRepository("later", sandbox.Private, nil))
	equal(f, got(f.client.Apps.ListRepos(t.Context(), nil)).GetTotalCount(), 2)
	narrow := got(f.app.Apps.CreateInstallationToken(t.Context(), f.org.InstallationID(),
		&github.InstallationTokenOptions{RepositoryIDs: []int64{later.ID()}}))
	equal(f, f.repositoryStatus(f.newClient(nil).WithAuthToken(narrow.GetToken()), owner, name), http.StatusNotFound)

	f.ok(f.org.RemoveRepository(later))
	equal(f, newest[github.InstallationRepositoriesEvent](f).RepositoriesRemoved[0].GetID(), later.ID())
	equal(f, f.repositoryStatus(f.client, owner, "later"), http.StatusNotFound)
	f.ok(f.org.AddRepository(later))
	equal(f, f.repositoryStatus(f.client, owner, "later"), http.StatusOK)

	f.ok(f.org.Uninstall())
	equal(f, newest[github.InstallationEvent](f).GetAction(), "deleted")
	equal(f, f.repositoryStatus(f.client, owner, name), http.StatusUnauthorized)
}

func TestPermissions(t *testing.T) {
	f := setup(t)
	p := f.open(write("a", "a"))
	f.ok(f.org.Grant(sandbox.PullRequests, sandbox.ReadAccess))
	equal(f, status(f.client.Issues.ListComments(t.Context(), owner, name, 1, nil)), http.StatusOK)
	equal(f, status(f.client.Issues.CreateComment(t.Context(), owner, name, 1, &github.IssueComment{Body: new("x")})), http.StatusForbidden)

	f.ok(f.org.Grant(sandbox.Issues, sandbox.NoAccess))
	must(p.Comment("analyst", "unheard"))
	equal(f, len(received[github.IssueCommentEvent](f)), 0)
}

func TestRenamedAndArchivedRepository(t *testing.T) {
	f := setup(t)
	f.ok(f.repo.Rename("orders"))
	equal(f, newest[github.RepositoryEvent](f).GetChanges().GetRepo().GetName().GetFrom(), name)
	equal(f, got(f.client.Repositories.Get(t.Context(), owner, name)).GetFullName(), f.repo.FullName())
	got(f.client.Issues.CreateLabel(t.Context(), owner, name, &github.Label{Name: new("redirected")}))
	equal(f, f.repo.Labels(), []string{"redirected"})

	f.ok(f.repo.Archive())
	equal(f, status(f.client.Issues.CreateLabel(t.Context(), owner, "orders", &github.Label{Name: new("late")})), http.StatusForbidden)
}

func TestPeople(t *testing.T) {
	f := setup(t)
	level := func(login string) string {
		return got(f.client.Repositories.GetPermissionLevel(t.Context(), owner, name, login)).GetPermission()
	}
	f.repo.AddCollaborator("Producer", sandbox.Maintainer)
	equal(f, []string{level("producer"), level("visitor")}, []string{"write", "none"})
	f.ok(f.repo.MakePublic())
	equal(f, level("visitor"), "read")
	equal(f, got(f.client.Repositories.IsCollaborator(t.Context(), owner, name, "visitor")), false)
	equal(f, got(f.client.Repositories.IsCollaborator(t.Context(), owner, name, "producer")), true)

	f.org.AddTeamMember("data", "analyst")
	f.org.InviteTeamMember("data", "newcomer")
	for login, state := range map[string]string{"analyst": "active", "newcomer": "pending"} {
		equal(f, got(f.client.Teams.GetTeamMembershipBySlug(t.Context(), owner, "data", login)).GetState(), state)
	}
	equal(f, status(f.client.Teams.GetTeamMembershipBySlug(t.Context(), owner, "data", "visitor")), http.StatusNotFound)
}
