package worker

import (
	"log/slog"
	"testing"
	"time"

	"github.com/contractbot/contractbot/internal/task"
)

func TestFailingTaskBacksOffAndIsNeverGivenUpOn(t *testing.T) {
	now := time.Now()
	w := stocked(t, 0).Worker
	w.Now, w.Log = func() time.Time { return now }, slog.New(slog.DiscardHandler)
	unknownRepository := task.ForPull(404, 1)
	for failures, want := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 100: longestBackoff, mostFailures: sweepEvery} {
		if next := w.Handle(t.Context(), unknownRepository, failures); !next.Failed || next.Due.Sub(now) != want {
			t.Errorf("after %d failures: %+v, want a wait of %s", failures, next, want)
		}
	}
}
