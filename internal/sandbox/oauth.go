package sandbox

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/sandbox/frame"
)

const codeLifetime = 10 * time.Minute

// authorization is a person's approval, until the App trades its code for a token.
type authorization struct {
	login, callback, challenge string
	expires                    time.Time
}

// SuggestLogin fills in the sign-in page, so that approving takes one click.
func (s *Sandbox) SuggestLogin(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suggestedLogin = login
}

// authorizePerson is the sign-in page. Its form has a login, and a decision of
// approve or deny.
func (s *Sandbox) authorizePerson(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query := r.URL.Query()
	callback, challenge := query.Get("redirect_uri"), query.Get("code_challenge")
	if callback == "" && len(s.app.Callbacks) > 0 {
		callback = s.app.Callbacks[0]
	}
	method, login := query.Get("code_challenge_method"), strings.TrimSpace(r.PostFormValue("login"))
	switch {
	case query.Get("client_id") != clientID:
		showMessage(w, http.StatusNotFound, "Not found", "No App has that client_id.")
	case !slices.Contains(s.app.Callbacks, callback):
		showMessage(w, http.StatusBadRequest, "Invalid redirect URI", "The redirect_uri is not one of the App's callback URLs.")
	case challenge+method != "" && (method != "S256" || len(challenge) != len(challengeOf(""))):
		showMessage(w, http.StatusBadRequest, "Invalid code challenge", "The code_challenge must be 43 characters, and its method S256.")
	case r.PostFormValue("decision") == "deny":
		sendBack(w, r, callback, url.Values{"error": {"access_denied"}, "error_description": {"The user has denied your application access."}})
	case approved(r) && login != "":
		code := rand.Text()
		s.authorizations[code] = authorization{login, callback, challenge, s.now().Add(codeLifetime)}
		sendBack(w, r, callback, url.Values{"code": {code}})
	default:
		frame.Show(w, http.StatusOK, authorizePage, struct{ App, Login string }{s.app.Name, cmp.Or(query.Get("login"), s.suggestedLogin)})
	}
}

// oauthJSON is a token or a refusal. Both come with a 200.
type oauthJSON struct {
	Token     string `json:"access_token,omitzero"`
	Type      string `json:"token_type,omitzero"`
	ExpiresIn int    `json:"expires_in,omitzero"`
	Error     string `json:"error,omitzero"`
}

func (s *Sandbox) exchangeCode(w http.ResponseWriter, r *http.Request) {
	answer := s.redeem(r)
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(encode(answer)) // into memory
		return
	}
	form := url.Values{"error": {answer.Error}}
	if answer.Error == "" {
		form = url.Values{"access_token": {answer.Token}, "token_type": {answer.Type}, "expires_in": {fmt.Sprint(answer.ExpiresIn)}}
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	_, _ = w.Write([]byte(form.Encode())) // into memory
}

// redeem takes the lock.
func (s *Sandbox) redeem(r *http.Request) oauthJSON {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.FormValue("client_id"), r.FormValue("client_secret")
	}
	if id != clientID || secret != s.clientSecret {
		return oauthJSON{Error: "incorrect_client_credentials"}
	}
	a := s.authorizations[r.FormValue("code")]
	delete(s.authorizations, r.FormValue("code"))
	switch {
	case s.now().After(a.expires), a.challenge != "" && a.challenge != challengeOf(r.FormValue("code_verifier")):
		return oauthJSON{Error: "bad_verification_code"}
	case cmp.Or(r.FormValue("redirect_uri"), a.callback) != a.callback:
		return oauthJSON{Error: "redirect_uri_mismatch"}
	}
	return oauthJSON{Token: s.userToken(a.login), Type: "bearer", ExpiresIn: int(userTokenLifetime.Seconds())}
}

func challengeOf(verifier string) string {
	sum := sha256.Sum256([]byte(verifier))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
