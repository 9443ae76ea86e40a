package githubapp

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/gitsource"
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

func TestRetryAfter(t *testing.T) {
	wait := http.Header{"Retry-After": {"90"}}
	for name, c := range map[string]struct {
		err  error
		want time.Duration // zero where it is no limit
	}{
		"a 429":             {&github.ErrorResponse{Response: &http.Response{StatusCode: http.StatusTooManyRequests, Header: wait}}, 90 * time.Second},
		"a bare 429":        {&github.ErrorResponse{Response: &http.Response{StatusCode: http.StatusTooManyRequests}}, time.Minute},
		"no wait at all":    {&github.ErrorResponse{Response: &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0"}}}}, time.Second},
		"a secondary limit": {&github.AbuseRateLimitError{}, time.Minute},
		"a reset gone by":   {&github.RateLimitError{}, time.Second},
		"on a token":        {&ghinstallation.HTTPError{Response: &http.Response{StatusCode: http.StatusForbidden, Header: wait}}, 90 * time.Second},
		"on git":            {&gitsource.StatusError{Code: 429, Header: wait}, 90 * time.Second},
		"no permission":     {&github.ErrorResponse{Response: &http.Response{StatusCode: http.StatusForbidden}}, 0},
		"no answer":         {errors.New("timeout"), 0},
	} {
		if got, limited := RetryAfter(c.err); limited != (c.want > 0) || limited && got != c.want {
			t.Errorf("%s: got %s, %t; want %s", name, got, limited, c.want)
		}
	}
}
