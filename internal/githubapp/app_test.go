package githubapp

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAPIURL(t *testing.T) {
	for _, c := range []struct{ web, api, want string }{
		{"https://github.com", "", "https://api.github.com/"},
		{"https://www.GitHub.com", "", "https://api.github.com/"},
		{"https://harbor.ghe.com", "", "https://api.harbor.ghe.com/"},
		{"https://github.example.com", "", "https://github.example.com/api/v3/"},
		{"https://github.example.com:8443", "", "https://github.example.com:8443/api/v3/"},
		{"https://github.example.com", "https://gateway.example.com/github", "https://gateway.example.com/github/"},
	} {
		if got, err := apiURL(c.web, c.api); err != nil || got.String() != c.want {
			t.Errorf("apiURL(%q, %q) = %v, %v; want %s", c.web, c.api, got, err, c.want)
		}
	}
}

func TestNewRefusesWithoutRepeatingASecret(t *testing.T) {
	for web, want := range map[string]string{
		"github.example.com":                     "must be a URL",
		"https://user:secret@github.example.com": "must be a URL",
		"https://github.example.com/":            "private key",
	} {
		_, err := New(Config{WebURL: web, PrivateKey: []byte("secret")})
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "secret") {
			t.Errorf("New(%q) fails with %v, want %q", web, err, want)
		}
	}
}

func TestLimitOf(t *testing.T) {
	pause := http.Header{"Retry-After": {"90"}}
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"600"}, "Date": {"Thu, 01 Jan 1970 00:00:00 GMT"}}
	for name, c := range map[string]struct {
		status  int
		header  http.Header
		body    string
		wait    time.Duration
		refused bool
	}{
		"a 429":                       {429, pause, "", 90 * time.Second, true},
		"a 429 that names no wait":    {429, nil, "", 0, true},
		"a 403 with a pause":          {403, pause, "", 90 * time.Second, true},
		"a 403 with nothing left":     {403, spent, "", 10 * time.Minute, true},
		"a 403 that says so in words": {403, nil, "You have exceeded a secondary rate limit.", 0, true},
		"a 403 for a permission":      {403, nil, "Resource not accessible by integration", 0, false},
		"the last call allowed":       {200, spent, "{}", 10 * time.Minute, false},
		"an outage":                   {503, pause, "", 0, false},
	} {
		response := &http.Response{StatusCode: c.status, Header: c.header, Body: io.NopCloser(strings.NewReader(c.body))}
		wait, refused := limitOf(response)
		if body, _ := io.ReadAll(response.Body); wait != c.wait || refused != c.refused || string(body) != c.body {
			t.Errorf("%s: wait %s, refused %t, body %q", name, wait, refused, body)
		}
	}
}
