package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresReaders = 8
	connectTimeout  = 5 * time.Second

	// takeWriteLock makes replicas write one at a time. The number is "contract" in ASCII.
	takeWriteLock = `SELECT pg_advisory_xact_lock(7165064483209503604)`
	// beginWriting also has the database drop a replica that freezes with the lock in hand.
	beginWriting = takeWriteLock + `, set_config('idle_in_transaction_session_timeout', '15s', TRUE)`
)

func (s *Store) connectPostgres(url string, access access) error {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		// The parser's error may quote the password.
		return errors.New("CONTRACTBOT_DATABASE_URL must be a URL such as postgres://USER:PASSWORD@HOST/DATABASE, " +
			"with any @, / or # in the password percent-encoded, and any file that it names readable")
	}
	conn := config.ConnConfig
	s.name = fmt.Sprintf("the PostgreSQL database %s on %s", cmp.Or(conn.Database, conn.User), conn.Host)
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "contractbot")
	if access == readOnly {
		conn.RuntimeParams["default_transaction_read_only"] = "on"
	}
	s.writer, s.reader = s.pool(stdlib.OpenDB(*conn), 1), s.pool(stdlib.OpenDB(*conn), postgresReaders)

	config.MaxConns, config.MinConns = 1, 0
	listener, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { listener.Close(); return nil })
	s.driver = riverdatabasesql.NewWithPgxListener(s.reader, listener)
	return nil
}
