package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/sandbox/frame"
)

const clientID = "Iv23sandbox"

// App is the App's registration. A sandbox has one, whose id, slug and secrets
// never change. It starts public, with all the permissions and events that
// contractbot asks for.
type App struct {
	Name        string
	Description string
	Owner       string
	Homepage    string
	Public      bool // accounts other than Owner can install it
	Callbacks   []string
	SetupURL    string
	// An installation has the Permissions of the time when it was made.
	Permissions map[Permission]Access
	Events      []string
}

func newApp(homepage string) App {
	return App{
		Name: appSlug, Owner: administrator, Homepage: homepage, Public: true,
		Permissions: maps.Clone(appGrants), Events: slices.Sorted(maps.Keys(subscriptions)),
	}
}

// App returns the App's registration.
func (s *Sandbox) App() App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.app.clone()
}

// EditApp changes the App's registration. The edit must not call the sandbox.
func (s *Sandbox) EditApp(edit func(*App)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.app)
}

func (a App) clone() App {
	a.Callbacks, a.Permissions, a.Events = slices.Clone(a.Callbacks), maps.Clone(a.Permissions), slices.Clone(a.Events)
	return a
}

func (a App) installableOn(login string) bool { return a.Public || strings.EqualFold(a.Owner, login) }

// events are those of the App's that the installation has the permission for.
func (i *installation) events() []string {
	return append([]string{}, filter(i.account.sandbox.app.Events, func(event string) bool { return i.grants.allows(subscriptions[event], ReadAccess) })...)
}

// hears reports whether an installation is sent an event.
func (i *installation) hears(event string) bool {
	unasked := subscriptions[event] == Checks && i.grants.allows(Checks, WriteAccess)
	return i.suspended.IsZero() && (unasked || slices.Contains(i.events(), event))
}

// install is the page that installs the App on all the repositories of the form's account.
func (s *Sandbox) install(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	app := s.app.clone()
	accounts := filter(s.accounts, func(a *Account) bool { return app.installableOn(a.login) })
	s.mu.Unlock()
	if !approved(r) {
		frame.Show(w, http.StatusOK, installPage, struct {
			App
			Accounts []string
		}{app, each(accounts, func(a *Account) string { return a.login })})
		return
	}
	account, ok := find(accounts, func(a *Account) bool { return strings.EqualFold(a.login, r.PostFormValue("account")) })
	if !ok {
		showMessage(w, http.StatusNotFound, "Not installed", "The App can't be installed on that account.")
		return
	}
	switch err := account.Install(); {
	case err != nil && !errors.Is(err, errInstalled):
		showMessage(w, http.StatusUnprocessableEntity, "Not installed", err.Error())
	case err != nil || app.SetupURL == "":
		showMessage(w, http.StatusOK, "Installed", app.Name+" is installed on "+account.login+".")
	default:
		sendBack(w, r, app.SetupURL, url.Values{"installation_id": {fmt.Sprint(account.InstallationID())}, "setup_action": {"install"}})
	}
}
