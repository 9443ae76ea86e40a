package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/notify"
	"github.com/contractbot/contractbot/internal/store"
	"github.com/contractbot/contractbot/internal/task"
	"github.com/contractbot/contractbot/internal/webhook"
	"github.com/contractbot/contractbot/internal/worker"
)

// app is the part of a server that needs the App's credentials.
type app struct {
	config Config
	store  *store.Store
	github *githubapp.App
	worker *worker.Worker
	routes *http.ServeMux
}

func newApp(ctx context.Context, config Config, db *store.Store) (*app, error) {
	github, err := githubapp.New(config.GitHub)
	if err != nil {
		return nil, err
	}
	a := &app{config: config, store: db, github: github, routes: http.NewServeMux()}
	a.worker = &worker.Worker{Store: db, GitHub: github, Now: config.Now, Log: config.Log}
	if config.SlackToken != "" {
		a.worker.Slack = notify.NewSlack(config.SlackToken, config.SlackURL)
	}
	a.routes.Handle("POST /webhook", webhook.Handler{Secret: []byte(config.WebhookSecret), Inbox: db, Log: config.Log})
	a.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	a.routes.HandleFunc("GET /readyz", a.ready)
	a.routeIngest()
	// Whatever happened while no server ran is found by looking.
	return a, errors.Join(a.routeCatalogue(), db.Write(ctx, func(tx *store.Tx) { tx.WantLater(task.Task{Kind: task.Sweep}) }))
}

func (a *app) ready(w http.ResponseWriter, r *http.Request) {
	if err := a.store.Ping(r.Context()); err != nil {
		a.config.Log.ErrorContext(r.Context(), "not ready", "error", err)
		http.Error(w, "the database is not answering", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// work does tasks until ctx ends, and lets those in hand finish.
func (a *app) work(ctx context.Context) error { return a.store.Work(ctx, a.worker.Handle) }
