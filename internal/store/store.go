// Package store is the database: the queue of tasks, what is on record for each
// pull request, the outbox, the registry and the inventory.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound is a row that isn't there.
var ErrNotFound = sql.ErrNoRows

// Store is an open database. It is safe for concurrent use.
type Store struct {
	// SQLite has one writer at a time, and any number of readers beside it.
	writer, reader *sql.DB
	lock           *flock.Flock
	queue          *river.Client[*sql.Tx]
	runner         *runner
	now            func() time.Time
	log            *slog.Logger
}

// Config says which database to open: PostgreSQL at URL, or else SQLite in Folder.
type Config struct {
	Folder, URL string
	Now         func() time.Time
	Log         *slog.Logger
}

// Open opens the database, creating or migrating it as need be.
func Open(ctx context.Context, config Config) (_ *Store, err error) {
	now, log := config.Now, config.Log
	folder, err := filepath.Abs(config.Folder)
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	s := &Store{lock: flock.New(filepath.Join(folder, "lock")), now: now, log: log}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another contractbot is using %s; stop it, or set CONTRACTBOT_DATA_DIR", folder)
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("opening the database in %s: %w", folder, err), s.Close())
		}
	}()

	file := (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(filepath.Join(folder, "contractbot.db"))}).String()
	file += "?_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)"
	if s.writer, err = sql.Open("sqlite", file+"&_txlock=immediate"); err != nil {
		return nil, err
	}
	s.writer.SetMaxOpenConns(1)
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	if s.reader, err = sql.Open("sqlite", file+"&_pragma=query_only(1)"); err != nil {
		return nil, err
	}
	s.reader.SetMaxOpenConns(readers)
	s.reader.SetMaxIdleConns(readers)
	return s, s.openQueue(ctx)
}

const readers = 4

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("a newer contractbot wrote it (schema %d, and this one knows %d); upgrade, or restore a backup", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riversqlite.New(s.writer), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Ping reports whether the database can be written to.
func (s *Store) Ping(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) { tx.exec(`DELETE FROM tasks WHERE key = ''`) })
}

// Close closes the database. Work must have returned.
func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	return errors.Join(append(errs, s.lock.Unlock())...)
}
