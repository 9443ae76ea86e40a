package lineage

import (
	"compress/gzip"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/store"
)

// maxEvent is well above an event with a Spark plan in it.
const maxEvent = 10 << 20

// Handler serves POST /api/v1/lineage. Its token lets a job post, and read nothing.
type Handler struct {
	Token string
	Store *store.Store
	Log   *slog.Logger
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.authorized(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send the server's CONTRACTBOT_INGEST_TOKEN as a bearer token", http.StatusUnauthorized)
		return
	}
	body, err := readBody(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the event is over 10 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	var event Event
	if err == nil {
		event, err = Parse(body)
	}
	if err != nil {
		http.Error(w, "this is not an OpenLineage event: "+err.Error(), http.StatusBadRequest)
		return
	}

	installations, err := h.Store.Installations(r.Context())
	installation := installations[strings.ToLower(r.URL.Query().Get("owner"))]
	if !r.URL.Query().Has("owner") && len(installations) == 1 {
		installation = slices.Collect(maps.Values(installations))[0]
	}
	if err == nil && installation == 0 {
		http.Error(w, "say which account this is for, with ?owner=LOGIN; the App must be installed there", http.StatusUnprocessableEntity)
		return
	}
	if err == nil && event.Job.Name != "" {
		err = h.Store.Write(r.Context(), func(tx *store.Tx) {
			if tx.SaveJob(installation, event.Name(), event.Apply) {
				tx.ReviewAgain(installation, func(p store.Pull) bool { return p.Sensitive })
			}
		})
	}
	if err != nil {
		h.Log.ErrorContext(r.Context(), "lineage not stored", "error", err)
		http.Error(w, "the event could not be stored", http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusCreated)
}

func (h Handler) authorized(r *http.Request) bool {
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(h.Token))
	return bearer && h.Token != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body := http.MaxBytesReader(w, r.Body, maxEvent)
	if r.Header.Get("Content-Encoding") == "gzip" {
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		body = http.MaxBytesReader(w, unzipped, maxEvent)
	}
	return io.ReadAll(body)
}
