package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// readiness serves /readyz. Its probe writes to the database, so callers share one a second.
type readiness struct {
	probe func(context.Context) error
	log   *slog.Logger

	mu     sync.Mutex
	probed time.Time
	err    error
}

func (r *readiness) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.check(context.WithoutCancel(request.Context())) != nil {
		http.Error(w, "the database can't be written to", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (r *readiness) check(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.probed) < time.Second {
		return r.err
	}
	ctx, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	if r.err = r.probe(ctx); r.err != nil {
		r.log.ErrorContext(ctx, "not ready", "error", r.err)
	}
	r.probed = time.Now()
	return r.err
}
