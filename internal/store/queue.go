package store

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"

	"github.com/contractbot/contractbot/internal/task"
)

// Handler does a task that has failed so many times in a row before.
type Handler func(ctx context.Context, t task.Task, failures int) Next

// Next is what a run of a task leaves behind.
type Next struct {
	// Due is when to run it again, if ever. An event runs it sooner.
	Due    time.Time
	Failed bool
}

const (
	// Slack has a queue of its own, so that an outage there holds up no review.
	slackQueue = "slack"
	jobTimeout = 10 * time.Minute
	// drainTimeout is how long running tasks get at a shutdown. One that is cut
	// short runs again at the next start.
	drainTimeout = 20 * time.Second
	timerTick    = 100 * time.Millisecond
)

type job struct{ Task task.Task }

func (job) Kind() string { return "task" }

func (s *Store) openQueue(ctx context.Context) (err error) {
	// The folder's lock shows that whoever was running these jobs is dead.
	// River would wait an hour to be sure.
	if err := s.Write(ctx, func(tx *Tx) {
		tx.exec(`UPDATE river_job SET state = 'available' WHERE state = 'running'`)
		tx.exec(`DELETE FROM river_leader`)
	}); err != nil {
		return err
	}
	s.runner = &runner{store: s}
	workers := river.NewWorkers()
	river.AddWorker(workers, s.runner)
	s.queue, err = river.NewClient(riversqlite.New(s.writer), &river.Config{
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 8}, slackQueue: {MaxWorkers: 4}},
		Workers:                     workers,
		FetchCooldown:               5 * time.Millisecond,
		FetchPollInterval:           100 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		SoftStopTimeout:             drainTimeout,
		CompletedJobRetentionPeriod: time.Hour,
		Logger:                      slog.New(warningsOnly{s.log.With("library", "river").Handler()}),
	})
	return err
}

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// Want asks for tasks to run, at least once after this transaction.
func (tx *Tx) Want(tasks ...task.Task) { tx.want(river.PriorityDefault, tasks) }

// WantLater is Want for tasks that should wait behind new events.
func (tx *Tx) WantLater(tasks ...task.Task) { tx.want(river.PriorityDefault+2, tasks) }

// River drops a unique job's insert while its twin is running, which would lose
// the last event. The counter lets the running one see that it must go again.
func (tx *Tx) want(priority int, tasks []task.Task) {
	for _, t := range tasks {
		tx.exec(`INSERT INTO tasks (key, kind, task, raised) VALUES ($1, $2, $3, 1)
			ON CONFLICT (key) DO UPDATE SET raised = tasks.raised + 1, due = 0`, t.Key(), t.Kind, asJSON(&t))
		options := &river.InsertOpts{Priority: priority, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished}}
		if t.Kind == task.Post {
			options.Queue = slackQueue
		}
		if tx.err != nil {
			return
		}
		var result *rivertype.JobInsertResult
		if result, tx.err = tx.store.queue.InsertTx(tx.ctx, tx.tx, job{t}, options); tx.err == nil && result.Job.Priority > priority {
			// Its twin was queued behind new events, and now it is one.
			tx.exec(`UPDATE river_job SET priority = $2 WHERE id = $1`, result.Job.ID, priority)
		}
	}
}

var unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}

// Work runs tasks until ctx ends, and then lets those that are running finish.
func (s *Store) Work(ctx context.Context, handle Handler) error {
	s.runner.handle = handle
	if err := s.queue.Start(ctx); err != nil {
		return err
	}
	ticker := time.NewTicker(timerTick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			<-s.queue.Stopped()
			return nil
		case <-ticker.C:
			if err := s.fireTimers(ctx); err != nil && ctx.Err() == nil {
				s.log.ErrorContext(ctx, "timers failed", "error", err)
			}
		}
	}
}

// fireTimers wants the tasks that are due. They are not River's scheduled jobs,
// because one of those would keep a new event from running its task sooner.
func (s *Store) fireTimers(ctx context.Context) error {
	due, err := all(ctx, s.reader, taskColumn, `SELECT task FROM tasks WHERE due BETWEEN 1 AND $1 LIMIT 500`, millis(s.now()))
	if err != nil || len(due) == 0 {
		return err
	}
	return s.Write(ctx, func(tx *Tx) { tx.Want(due...) })
}

func taskColumn(t *task.Task) []any { return []any{asJSON(t)} }

// Backlog reports whether any task is wanted now, and when the next timer is due, if one is set.
func (s *Store) Backlog(ctx context.Context) (busy bool, next time.Time, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tasks WHERE raised > 0), (SELECT MIN(due) FROM tasks WHERE due > 0)`).
		Scan(&busy, timeColumn{&next})
	return busy, next, err
}

type runner struct {
	river.WorkerDefaults[job]
	store  *Store
	handle Handler
}

type taskState struct{ raised, failures int }

func (s *taskState) columns() []any { return []any{&s.raised, &s.failures} }

func (r *runner) Work(ctx context.Context, j *river.Job[job]) error {
	const state = `SELECT raised, failures FROM tasks WHERE key = $1`
	key := j.Args.Task.Key()
	before, err := orZero(one(ctx, r.store.reader, (*taskState).columns, state, key))
	if err != nil {
		return err
	}
	next := r.handle(ctx, j.Args.Task, before.failures)
	if ctx.Err() != nil && context.Cause(ctx) != context.DeadlineExceeded { //nolint:errorlint // the cause itself, not one that wraps it
		return river.JobSnooze(0) // a shutdown is not the task's failure
	}
	failures := 0
	if next.Failed {
		failures = before.failures + 1
	}

	// Completing the job in the transaction that reads the counter leaves no
	// moment at which an event would find it running and be dropped.
	var again bool
	err = r.store.Write(context.WithoutCancel(ctx), func(tx *Tx) {
		if again = firstIn(tx, (*taskState).columns, state, key).raised != before.raised; again {
			tx.exec(`UPDATE tasks SET failures = $2 WHERE key = $1`, key, failures)
			return
		}
		if next.Due.IsZero() {
			tx.exec(`DELETE FROM tasks WHERE key = $1`, key)
		} else { // rounded up, so that a clock has run out when its task looks
			tx.exec(`UPDATE tasks SET raised = 0, failures = $2, due = $3 WHERE key = $1`, key, failures, millis(next.Due)+1)
		}
		if tx.err == nil {
			_, tx.err = river.JobCompleteTx[*riversqlite.Driver, *sql.Tx](tx.ctx, tx.tx, j)
		}
	})
	if err == nil && again {
		return river.JobSnooze(0)
	}
	return err
}
