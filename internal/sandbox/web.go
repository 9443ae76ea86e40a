package sandbox

import (
	"bytes"
	"embed"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/contractbot/contractbot/internal/sandbox/frame"
)

// Each form posts back to its own address, with decision=approve from the button
// #approve. A test with no browser can post the same.
//
//go:embed forms
var forms embed.FS

var (
	authorizePage = frame.Parse(forms, nil, "forms/authorize.html")
	installPage   = frame.Parse(forms, nil, "forms/install.html")
	messagePage   = frame.Parse(forms, nil, "forms/message.html")
	registerPage  = frame.Parse(forms, nil, "forms/register.html")
)

// newWeb routes what browsers ask for. Its handlers are called without the lock.
func (s *Sandbox) newWeb() *http.ServeMux {
	web := http.NewServeMux()
	web.HandleFunc("/login/oauth/authorize", s.authorizePerson)
	web.HandleFunc("POST /login/oauth/access_token", s.exchangeCode)
	web.HandleFunc("POST /settings/apps/new", s.register)
	web.HandleFunc("POST /organizations/{org}/settings/apps/new", s.register)
	web.HandleFunc("/apps/"+appSlug+"/installations/new", s.install)
	web.HandleFunc("/github-apps/"+appSlug+"/installations/new", s.install)
	return web
}

// Mount has pages answer the browser's requests that the sandbox has no form for.
// It can be called once.
func (s *Sandbox) Mount(pages http.Handler) { s.web.Handle("/", pages) }

func (s *Sandbox) serveWeb(r *http.Request, e Exchange) *reply {
	r.Body = io.NopCloser(bytes.NewReader(e.Request))
	answer := &reply{http.StatusOK, http.Header{}, new(bytes.Buffer)}
	s.web.ServeHTTP(answer, r)
	return answer
}

func approved(r *http.Request) bool { return r.PostFormValue("decision") == "approve" }

func showMessage(w http.ResponseWriter, status int, title, text string) {
	frame.Show(w, status, messagePage, struct{ Title, Text string }{title, text})
}

// sendBack redirects to one of the App's addresses, with a result and the state, if there is one.
func sendBack(w http.ResponseWriter, r *http.Request, address string, result url.Values) {
	target, err := url.Parse(address)
	if err != nil {
		showMessage(w, http.StatusUnprocessableEntity, "The App's address is invalid", err.Error())
		return
	}
	query := target.Query()
	maps.Copy(query, result)
	if state := r.FormValue("state"); state != "" {
		query.Set("state", state)
	}
	target.RawQuery = query.Encode()
	http.Redirect(w, r, target.String(), http.StatusFound) //nolint:gosec // the address is one that the App registered
}
