package sandbox_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/contractbot/contractbot/internal/sandbox"
)

// submit posts a form, and returns the page or else the query of the redirect, which it doesn't follow.
func (f *fixture) submit(address string, form url.Values) (status int, page string, result url.Values) {
	request := must(http.NewRequestWithContext(f.Context(), http.MethodPost, address, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := new(http.Transport).RoundTrip(request)
	f.ok(err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))), must(url.Parse(response.Header.Get("Location"))).Query()
}

func (f *fixture) as(token string) *github.Client { return f.newClient(nil).WithAuthToken(token) }

func TestSignIn(t *testing.T) {
	f := setup(t)
	credentials, verifier := f.sandbox.Credentials(), oauth2.GenerateVerifier()
	config := oauth2.Config{
		ClientID: credentials.ClientID, ClientSecret: credentials.ClientSecret, RedirectURL: "http://127.0.0.1/callback",
		Endpoint: oauth2.Endpoint{
			AuthURL: credentials.GitHubURL + "/login/oauth/authorize", TokenURL: credentials.GitHubURL + "/login/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
	decide := func(decision string) (int, url.Values) {
		status, _, result := f.submit(config.AuthCodeURL("s", oauth2.S256ChallengeOption(verifier)), url.Values{"login": {"analyst"}, "decision": {decision}})
		return status, result
	}
	code := func() string { _, result := decide("approve"); return result.Get("code") }
	refused := func(config oauth2.Config, code, verifier, reason string) {
		t.Helper()
		if _, err := config.Exchange(t.Context(), code, oauth2.VerifierOption(verifier)); !strings.Contains(fmt.Sprint(err), reason) {
			t.Errorf("got %v, want %s", err, reason)
		}
	}

	f.sandbox.EditApp(func(app *sandbox.App) { app.Callbacks = []string{"http://127.0.0.1/"} })
	unregistered, _ := decide("approve")
	equal(f, unregistered, http.StatusBadRequest)
	f.sandbox.EditApp(func(app *sandbox.App) { app.Callbacks = append(app.Callbacks, config.RedirectURL) })
	_, denial := decide("deny")
	equal(f, []string{denial.Get("error"), denial.Get("state"), denial.Get("code")}, []string{"access_denied", "s", ""})

	stranger, elsewhere := config, config
	stranger.ClientSecret, elsewhere.RedirectURL = "wrong", "http://127.0.0.1/"
	refused(stranger, code(), verifier, "incorrect_client_credentials")
	refused(elsewhere, code(), verifier, "redirect_uri_mismatch")
	refused(config, code(), oauth2.GenerateVerifier(), "bad_verification_code")
	old := code()
	f.skip(11 * time.Minute)
	refused(config, old, verifier, "bad_verification_code")

	once := code()
	client := f.as(must(config.Exchange(t.Context(), once, oauth2.VerifierOption(verifier))).AccessToken)
	refused(config, once, verifier, "bad_verification_code")
	equal(f, got(client.Users.Get(t.Context(), "")).GetLogin(), "analyst")
	f.skip(8*time.Hour + time.Second)
	equal(f, status(client.Users.Get(t.Context(), "")), http.StatusUnauthorized)
}

func TestWhatPeoplesTokensReach(t *testing.T) {
	f := setup(t)
	must(f.org.CreateRepository("open", sandbox.Public, nil))
	f.ok(f.org.RemoveRepository(must(f.org.CreateRepository("unselected", sandbox.Private, nil))))
	f.org.AddMember("analyst", sandbox.Reader)
	f.repo.AddCollaborator("contractor", sandbox.Reader)
	names := func(repositories []*github.Repository) (names string) {
		for _, r := range repositories {
			names += r.GetName() + " "
		}
		return strings.TrimSpace(names)
	}
	for login, want := range map[string][2]string{
		"analyst": {"checkout open", "checkout open unselected"}, "contractor": {"checkout", "checkout"}, "visitor": {},
	} {
		user, personal := f.as(f.sandbox.UserToken(login)), f.as(f.sandbox.PersonalToken(login))
		var reached [2]string
		for _, installation := range got(user.Apps.ListUserInstallations(t.Context(), nil)) {
			reached[0] += names(got(user.Apps.ListUserRepos(t.Context(), installation.GetID(), nil)).Repositories)
		}
		reached[1] = names(got(personal.Repositories.ListByAuthenticatedUser(t.Context(), nil)))
		equal(f, reached, want)
		equal(f, f.repositoryStatus(user, owner, "open"), http.StatusOK)
		equal(f, f.repositoryStatus(user, owner, "unselected"), http.StatusNotFound)
		equal(f, status(personal.Apps.ListUserInstallations(t.Context(), nil)), http.StatusForbidden)
	}
	equal(f, status(f.client.Users.Get(t.Context(), "")), http.StatusForbidden)

	user, personal := f.sandbox.UserToken("analyst"), f.sandbox.PersonalToken("analyst")
	f.org.RemoveMember("analyst")
	equal(f, status(f.as(user).Apps.ListUserRepos(t.Context(), f.org.InstallationID(), nil)), http.StatusNotFound)
	f.sandbox.RevokeApp("analyst")
	equal(f, newest[github.GitHubAppAuthorizationEvent](f).GetSender().GetLogin(), "analyst")
	equal(f, f.repositoryStatus(f.as(user), owner, name), http.StatusUnauthorized)
	equal(f, f.repositoryStatus(f.as(personal), owner, name), http.StatusNotFound)
	f.sandbox.RevokeToken(personal)
	equal(f, f.repositoryStatus(f.as(personal), owner, name), http.StatusUnauthorized)
}
