package validate

import (
	"hash/maphash"
	"strconv"
	"strings"
	"time"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/records"
)

// selector leads to a field of a record that has been read.
type selector []step

type step struct {
	name string
	// maps is how many maps lie between the step before and this field.
	maps int
}

func selectorOf(path string) selector {
	var s selector
	for name := range strings.SplitSeq(path, ".") {
		s = append(s, step{name: name})
	}
	return s
}

// selectorIn follows a path through a schema, so that aliases count. A field that
// the schema lacks is looked for in the records all the same.
func selectorIn(schema *contract.Type, path string) selector {
	trails := schema.Follow(path)
	if trails == nil {
		return selectorOf(path)
	}
	s := make(selector, len(trails[0]))
	for i, field := range trails[0] {
		s[i].name = field.Name
		for _, part := range schema.Parts() {
			if part.Kind == contract.Map {
				s[i].maps++
			}
		}
		schema = field.Type
	}
	return s
}

// each visits the field in every item of the lists and maps on the way. It is
// null where it, or what holds it, is absent.
func (s selector) each(v records.Value, visit func(records.Value)) { s.below(v, 0, visit) }

func (s selector) below(v records.Value, maps int, visit func(records.Value)) {
	switch {
	case len(s) == 0:
		visit(v)
	case v.Kind == records.List:
		for _, item := range v.Members {
			s.below(item.Value, maps, visit)
		}
	case v.Kind == records.Object && maps < s[0].maps:
		for _, entry := range v.Members {
			s.below(entry.Value, maps+1, visit)
		}
	default:
		s[1:].below(v.Get(s[0].name), 0, visit)
	}
}

// first returns the first of the field's values that is not null.
func (s selector) first(v records.Value) (found records.Value) {
	if s != nil {
		s.each(v, func(v records.Value) {
			if found.Kind == records.Null {
				found = v
			}
		})
	}
	return found
}

// instant reads a value as a point in time. A bare number counts from 1970, in
// whichever unit from seconds to nanoseconds puts it before the year 5138.
func instant(v records.Value) (time.Time, bool) {
	if v.Kind == records.Null {
		return time.Time{}, false
	}
	if v.Kind != records.Number {
		at, kind, err := records.Locale{}.Moment(v.Text)
		return at, err == nil && kind != records.Time
	}
	whole, _, _ := strings.Cut(canonical(v.Text), ".")
	count, err := strconv.ParseInt(whole, 10, 64)
	unit := time.Second
	for rest := count / 1e11; rest != 0 && unit > time.Nanosecond; rest /= 1000 {
		unit /= 1000
	}
	return records.SinceEpoch(count, unit), err == nil
}

// digest stands for a key, however long. Two of a billion keys share one about
// once in 10^21 runs.
type digest [2]uint64

var digestSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// with returns the digest of a key that has one more part.
func (d digest) with(v records.Value) digest {
	text := v.Text
	switch v.Kind {
	case records.Number:
		text = canonical(text)
	case records.Timestamp:
		if at, ok := instant(v); ok {
			text = at.UTC().Format(time.RFC3339Nano)
		}
	case records.Null, records.List, records.Object:
		text = "\x00" + v.String()
	}
	for i, seed := range digestSeeds {
		d[i] = maphash.Comparable(seed, [2]uint64{d[i], maphash.String(seed, text)})
	}
	return d
}

// key is the fields that identify a record.
type key []selector

func keyIn(schema *contract.Type, paths []string) key {
	k := make(key, len(paths))
	for i, path := range paths {
		k[i] = selectorIn(schema, path)
	}
	return k
}

// of returns a record's key, and whether it has every part of it.
func (k key) of(record records.Value) (d digest, whole bool) {
	for _, part := range k {
		v := part.first(record)
		if v.Kind == records.Null {
			return d, false
		}
		d = d.with(v)
	}
	return d, true
}

func (k key) show(record records.Value) string {
	parts := make([]string, len(k))
	for i, part := range k {
		parts[i] = show(part.first(record))
	}
	return strings.Join(parts, ", ")
}
