package store

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/contractbot/contractbot/internal/task"
)

var checkout = Repository{ID: 1, Installation: 1, Owner: "harbor", Name: "checkout", DefaultBranch: "main", Private: true}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, folder string, now func() time.Time) *Store {
	t.Helper()
	s, err := Open(t.Context(), Config{Folder: folder, Now: now, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	must(t, s.Write(t.Context(), func(tx *Tx) { tx.SaveRepository(checkout) }))
	return s
}

// work runs the queue until the test ends.
func work(t *testing.T, s *Store, handle Handler) {
	stopped := make(chan error)
	go func() { stopped <- s.Work(t.Context(), handle) }()
	t.Cleanup(func() { must(t, <-stopped) })
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func drain(t *testing.T, s *Store) {
	t.Helper()
	await(t, "an empty queue", func() bool {
		busy, _, err := s.Backlog(t.Context())
		must(t, err)
		return !busy
	})
}

func pullEvent(delivery string, number int) Event {
	return Event{Delivery: delivery, Name: "pull_request", Installation: 1, Repository: checkout, Pull: number}
}

func TestEventThatComesWhileItsTaskRunsIsNotLost(t *testing.T) {
	s := open(t, t.TempDir(), time.Now)
	var runs atomic.Int32
	work(t, s, func(ctx context.Context, _ task.Task, _ int) Next {
		if runs.Add(1) == 1 {
			if err := s.Receive(ctx, pullEvent("second", 1)); err != nil {
				t.Error(err)
			}
		}
		return Next{}
	})
	must(t, s.Receive(t.Context(), pullEvent("first", 1)))
	drain(t, s)
	must(t, s.Receive(t.Context(), pullEvent("first", 1)))
	drain(t, s)
	if runs.Load() != 2 {
		t.Errorf("%d runs for two events and a redelivery, want 2", runs.Load())
	}
}

func TestEveryTaskSeesItsLastEventAndNeverRunsBesideItself(t *testing.T) {
	const pulls, pushes = 20, 15
	s := open(t, t.TempDir(), time.Now)
	var state [pulls + 1]struct{ pushed, seen, running atomic.Int32 }
	work(t, s, func(_ context.Context, next task.Task, _ int) Next {
		pull := &state[next.Number]
		if pull.running.Add(1) > 1 {
			t.Errorf("%s runs twice at once", next.Key())
		}
		defer pull.running.Add(-1)
		pull.seen.Store(pull.pushed.Load())
		time.Sleep(time.Millisecond) // room for an event to come
		return Next{}
	})
	var senders sync.WaitGroup
	for number := 1; number <= pulls; number++ {
		senders.Go(func() {
			for range pushes {
				if err := s.Receive(t.Context(), pullEvent(fmt.Sprint(number, "/", state[number].pushed.Add(1)), number)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	drain(t, s)
	for number := 1; number <= pulls; number++ {
		if seen := state[number].seen.Load(); seen != pushes {
			t.Errorf("pull request %d was left at push %d of %d", number, seen, pushes)
		}
	}
}

func TestTaskThatWasRunningAtACrashRunsAgain(t *testing.T) {
	folder := t.TempDir()
	crashed := open(t, folder, time.Now)
	must(t, crashed.Receive(t.Context(), pullEvent("first", 1)))
	must(t, crashed.Write(t.Context(), func(tx *Tx) { tx.exec(`UPDATE river_job SET state = 'running', attempt = 1`) }))
	must(t, crashed.Close())

	s := open(t, folder, time.Now)
	var runs atomic.Int32
	work(t, s, func(context.Context, task.Task, int) Next { runs.Add(1); return Next{} })
	drain(t, s)
	if runs.Load() != 1 {
		t.Errorf("%d runs, want 1", runs.Load())
	}
}

func TestTimerRunsATaskAgainWithItsFailures(t *testing.T) {
	var ahead, runs, failed atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	s := open(t, t.TempDir(), now)
	work(t, s, func(_ context.Context, _ task.Task, failures int) Next {
		failed.Store(int64(failures))
		runs.Add(1)
		return Next{Due: now().Add(time.Hour), Failed: true}
	})
	for _, delivery := range []string{"first", "sooner than the timer"} {
		must(t, s.Receive(t.Context(), pullEvent(delivery, 1)))
		drain(t, s)
	}
	ahead.Add(int64(time.Hour + time.Second))
	await(t, "the timer", func() bool { return runs.Load() == 3 })
	if failed.Load() != 2 {
		t.Errorf("the third run was told of %d failures", failed.Load())
	}
}

func TestEventOvertakesWhatWaitsBehindEvents(t *testing.T) {
	s := open(t, t.TempDir(), time.Now)
	must(t, s.Write(t.Context(), func(tx *Tx) { tx.WantLater(task.ForPull(1, 1), task.ForPull(1, 2)) }))
	must(t, s.Receive(t.Context(), pullEvent("push", 2)))
	first, err := one(t.Context(), s.reader, only[int], `SELECT json_extract(args, '$.Task.number') FROM river_job ORDER BY priority, scheduled_at, id`)
	if err != nil || first != 2 {
		t.Errorf("pull request %d is first (%v), want 2", first, err)
	}
}

func TestFolderHasOneServer(t *testing.T) {
	folder := t.TempDir()
	s := open(t, folder, time.Now)
	if _, err := Open(t.Context(), Config{Folder: folder, Now: time.Now, Log: s.log}); !strings.Contains(fmt.Sprint(err), "another contractbot") {
		t.Errorf("a second Open fails with %v", err)
	}
}
