package contract

import (
	"strings"
	"time"
)

var momentLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly, time.TimeOnly,
}

// ParseMoment reads a date, a time of day or both, as ISO 8601 writes them. One
// with no zone is in UTC.
func ParseMoment(text string) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range momentLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), true
		}
	}
	return time.Time{}, false
}
