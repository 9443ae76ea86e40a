// Package server wires the App together: its routes, its database and its workers.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/contractbot/contractbot/internal/githubapp"
	"github.com/contractbot/contractbot/internal/lineage"
	"github.com/contractbot/contractbot/internal/notify"
	"github.com/contractbot/contractbot/internal/store"
	"github.com/contractbot/contractbot/internal/task"
	"github.com/contractbot/contractbot/internal/webhook"
	"github.com/contractbot/contractbot/internal/worker"
)

// Config is all that a server needs.
type Config struct {
	GitHub        githubapp.Config
	WebhookSecret string
	// Without SlackToken there is no Slack, and without IngestToken no lineage.
	SlackToken, SlackURL string
	IngestToken          string

	Listen, DataDir string
	// Now is the time of every clock and timer.
	Now func() time.Time
	Log *slog.Logger
}

// Server is the App, listening.
type Server struct {
	store    *store.Store
	worker   *worker.Worker
	listener net.Listener
	http     *http.Server
}

// Open opens the database and the port. Run must follow, and closes them.
func Open(ctx context.Context, config Config) (*Server, error) {
	app, err := githubapp.New(config.GitHub)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, config.DataDir, config.Now, config.Log)
	if err != nil {
		return nil, err
	}
	s := &Server{store: db, worker: &worker.Worker{Store: db, GitHub: app, Now: config.Now, Log: config.Log}}
	if config.SlackToken != "" {
		s.worker.Slack = notify.NewSlack(config.SlackToken, config.SlackURL)
	}
	// Whatever happened while no server ran is found by looking.
	if err := db.Write(ctx, func(tx *store.Tx) { tx.WantLater(task.Task{Kind: task.Sweep}) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", config.Listen); err != nil {
		return nil, errors.Join(fmt.Errorf("%w; set CONTRACTBOT_LISTEN to a free address", err), db.Close())
	}
	s.http = &http.Server{
		Handler:           s.routes(config),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	return s, nil
}

func (s *Server) routes(config Config) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /webhook", webhook.Handler{Secret: []byte(config.WebhookSecret), Inbox: s.store, Log: config.Log})
	mux.Handle("POST /api/v1/lineage", lineage.Handler{Token: config.IngestToken, Store: s.store, Log: config.Log})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.store.Ping(r.Context()); err != nil {
			config.Log.ErrorContext(r.Context(), "not ready", "error", err)
			http.Error(w, "the database is not answering", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// URL is where the server listens.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Run serves until ctx ends. It then takes no more events, and lets the work in hand finish.
func (s *Server) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.store.Work(ctx, s.worker.Handle) })
	group.Go(func() error {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		if s.http.Shutdown(grace) != nil {
			return s.http.Close()
		}
		return nil
	})
	return errors.Join(group.Wait(), s.store.Close())
}

// Backlog reports whether any work is wanted now, and when the next timer is due, if one is set.
func (s *Server) Backlog(ctx context.Context) (busy bool, next time.Time, err error) {
	return s.store.Backlog(ctx)
}
