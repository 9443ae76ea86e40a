package githubapp

import (
	"errors"
	"net/http"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/gitsource"
)

// Refused reports whether GitHub answered a request with a status. A refusal to
// give a token is no answer to the request, and nor is a rate limit.
func Refused(err error, status int) bool {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok && refusal.Response != nil {
		_, limited := limitOf(refusal.Response)
		return refusal.Response.StatusCode == status && !limited
	}
	refusal, ok := errors.AsType[*gitsource.StatusError](err)
	return ok && refusal.Code == status
}

// Uninstalled reports whether an error says that the installation is no more.
func Uninstalled(err error) bool {
	refusal, ok := errors.AsType[*ghinstallation.HTTPError](err)
	return ok && refusal.Response != nil && refusal.Response.StatusCode == http.StatusNotFound
}

// Limited returns when a rate limit ends, if err is one.
func Limited(err error) (time.Time, bool) {
	if limit, ok := errors.AsType[*LimitError](err); ok {
		return limit.Until, true
	}
	return time.Time{}, false
}
