package avro_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	hamba "github.com/hamba/avro/v2"
	"pgregory.net/rapid"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

func TestMain(m *testing.M) { reviewtest.RunSeeded(m) }

func compare(t *rapid.T, before, after string) *review.Review {
	// The comments tell the files apart even where no edit took.
	r, err := reviewtest.Try(reviewtest.Files{"a.avsc": before + "// old"}, reviewtest.Files{"a.avsc": after + "// new"}, "")
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, before, after)
	}
	return r
}

func drawPair(t *rapid.T) (before, after *shape) {
	g := &generator{T: t}
	before = g.record(3)
	return before, g.edited(before)
}

func TestLayoutIsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, s := drawPair(t)
		reformatted := "\uFEFF/* note */\r\n" + strings.ReplaceAll(s.text("\t"), "\n", "\r\n")
		if r := compare(t, strings.ReplaceAll(s.text(""), "\n", ""), reformatted); r.Class() != compat.None {
			t.Fatalf("changes: %q\n%s", reviewtest.Changes(r), reformatted)
		}
	})
}

func TestSwappingSidesSwapsDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawPair(t)
		there := compare(t, a.text(" "), b.text(" ")).Rulings[0].Directions()
		back := compare(t, b.text(" "), a.text(" ")).Rulings[0].Directions()
		if there.Backward != back.Forward || there.Forward != back.Backward {
			t.Fatalf("there %+v, back %+v\n%s\n%s", there, back, a.text(" "), b.text(" "))
		}
	})
}

func TestDirectionsAgreeWithDecoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawPair(t)
		r := compare(t, before.text(" "), after.text(" "))
		for _, item := range r.Items {
			if item.Rule == compat.Unresolvable {
				t.Fatalf("no rule explains this: %s\n%s\n%s", item.Summary, before.text(" "), after.text(" "))
			}
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "records"), 0))
		agree := func(name string, got compat.Truth, reader, writer *shape) {
			if err := readRecords(t, random, reader, writer); got != compat.TruthOf(err == nil) {
				t.Fatalf("%s is %s, but reading gave %v\nreader %s\nwriter %s", name, got, err, reader.text(" "), writer.text(" "))
			}
		}
		agree("backward", r.Rulings[0].Directions().Backward, after, before)
		agree("forward", r.Rulings[0].Directions().Forward, before, after)
	})
}

// readRecords encodes random records with one schema, and decodes them with another.
func readRecords(t *rapid.T, random *rand.Rand, reader, writer *shape) error {
	parse := func(s *shape) hamba.Schema {
		schema, err := hamba.ParseWithCache(s.text(""), "", &hamba.SchemaCache{})
		if err != nil {
			t.Fatalf("%v\n%s", err, s.text(" "))
		}
		return schema
	}
	read, written := parse(reader), parse(writer)
	resolved, err := hamba.NewSchemaCompatibility().Resolve(read, written)
	if err != nil {
		// The library can't build a decoder where one branch of a union reads two of the writer's.
		return hamba.NewSchemaCompatibility().Compatible(read, written)
	}
	codec := hamba.Config{}.Freeze() // its cache of codecs goes by fingerprints, which leave out defaults
	for range 10 {
		data, err := codec.Marshal(written, writer.value(random))
		if err != nil {
			t.Fatalf("encoding: %v\n%s", err, writer.text(" "))
		}
		var record map[string]any
		if err := codec.Unmarshal(resolved, data, &record); err != nil && strings.Contains(err.Error(), "decode default") {
			return nil // nor can it fill in most defaults that hold a union
		} else if err != nil {
			return err
		}
		if len(record) != len(reader.fields) {
			t.Fatalf("read %v with %s", record, reader.text(" "))
		}
	}
	return nil
}

func (s *shape) value(random *rand.Rand) any {
	switch s.kind {
	case "record":
		value := object{}
		for _, f := range s.fields {
			value[f.name] = f.shape.value(random)
		}
		return value
	case "enum":
		return s.symbols[random.IntN(len(s.symbols))]
	case "fixed":
		return reflect.Zero(reflect.ArrayOf(s.size, reflect.TypeFor[byte]())).Interface()
	case "array":
		return []any{s.inner[0].value(random), s.inner[0].value(random)}
	case "map":
		return object{"key": s.inner[0].value(random)}
	case "union":
		branches := s.branches()
		branch := branches[random.IntN(len(branches))]
		return object{branch.label(): branch.value(random)}
	}
	return object{
		"string": "text", "bytes": []byte("data"), "boolean": true,
		"int": int(random.Int32()), "long": random.Int64(), "float": random.Float32(), "double": random.Float64(),
	}[s.kind]
}
