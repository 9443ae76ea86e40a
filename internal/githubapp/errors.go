package githubapp

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/gitsource"
)

// answer finds GitHub's answer in an error, whichever library met it.
func answer(err error) (status int, header http.Header) {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok && refusal.Response != nil {
		return refusal.Response.StatusCode, refusal.Response.Header
	}
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		return refusal.Response.StatusCode, refusal.Response.Header
	}
	if refusal, ok := errors.AsType[*gitsource.StatusError](err); ok {
		return refusal.Code, refusal.Header
	}
	return 0, nil
}

// Refused reports whether GitHub answered a request with a status. A refusal to
// give a token is no answer to the request, and nor is a rate limit.
func Refused(err error, status int) bool {
	if _, noToken := errors.AsType[*ghinstallation.HTTPError](err); noToken {
		return false
	}
	_, limited := RetryAfter(err)
	got, _ := answer(err)
	return got == status && !limited
}

// Uninstalled reports whether an error says that the installation is no more.
func Uninstalled(err error) bool {
	refusal, ok := errors.AsType[*ghinstallation.HTTPError](err)
	return ok && refusal.Response != nil && refusal.Response.StatusCode == http.StatusNotFound
}

// RetryAfter returns how long a rate limit asks us to wait, if err is one.
func RetryAfter(err error) (time.Duration, bool) {
	const unsaid = time.Minute
	if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
		return max(time.Until(limit.Rate.Reset.Time), time.Second), true
	}
	if limit, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		if limit.RetryAfter == nil {
			return unsaid, true
		}
		return max(*limit.RetryAfter, time.Second), true
	}
	// go-github takes only some 403s for limits, and no 429.
	status, header := answer(err)
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), time.Second), true
	}
	return unsaid, status == http.StatusTooManyRequests
}
