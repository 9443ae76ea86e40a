// Package tabular is the type system that the table formats share: which
// spellings are one type, and which types hold all of another's values.
package tabular

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
)

var types = func() map[string]contract.Type {
	all := map[string]contract.Type{}
	add := func(t contract.Type, spellings string) {
		for spelling := range strings.SplitSeq(spellings, ", ") {
			all[spelling] = t
		}
	}
	add(contract.Type{Kind: contract.Null}, "null")
	add(contract.Type{Kind: contract.Boolean}, "boolean, bool")
	add(contract.Type{Kind: contract.Integer, Bits: 8}, "tinyint, byte")
	add(contract.Type{Kind: contract.Integer, Bits: 16}, "smallint, short, int16, int2")
	add(contract.Type{Kind: contract.Integer, Bits: 32}, "integer, int, int32, int4")
	add(contract.Type{Kind: contract.Integer, Bits: 64}, "long, bigint, int64, int8")
	add(contract.Type{Kind: contract.Float, Bits: 32}, "float, real, float32, float4")
	add(contract.Type{Kind: contract.Float, Bits: 64}, "double, double precision, float64, float8")
	add(contract.Type{Kind: contract.Decimal}, "decimal, numeric, number")
	add(contract.Type{Kind: contract.String}, "string, text, str, varchar, character varying, nvarchar, char, character, enum")
	add(contract.Type{Kind: contract.Bytes}, "bytes, binary, varbinary, bytea, blob")
	add(contract.Type{Kind: contract.UUID}, "uuid")
	add(contract.Type{Kind: contract.Date}, "date")
	add(contract.Type{Kind: contract.Time}, "time")
	add(contract.Type{Kind: contract.Timestamp, Timezone: contract.NoTimezone}, "timestamp, datetime, timestamp_ntz, timestamp without time zone")
	add(contract.Type{Kind: contract.Timestamp, Timezone: "UTC"}, "timestamptz, timestamp_tz, timestamp with time zone")
	add(contract.Type{Kind: contract.Interval}, "interval, duration")
	add(contract.Type{Kind: contract.JSON}, "json, jsonb, variant")
	add(contract.Type{Kind: contract.Record}, "record, object, struct")
	add(contract.Type{Kind: contract.Array}, "array, list")
	add(contract.Type{Kind: contract.Map}, "map")
	for _, opaque := range []string{"geography", "geometry", "xml", "inet", "money"} {
		add(contract.Type{Logical: opaque}, opaque)
	}
	return all
}()

// Spellings lists the type names that are known.
func Spellings() []string { return slices.Sorted(maps.Keys(types)) }

var (
	sized  = regexp.MustCompile(`^([a-z][a-z0-9_ ]*?) ?\( ?(\d{1,9}) ?(?:, ?(\d{1,9}) ?)?\)(.*)$`)
	listOf = regexp.MustCompile(`^(?:(?:array|list) ?<(.+)>|(.+?) ?\[\])$`)
)

// maxSpelling is far longer than any real type, and bounds the recursion.
const maxSpelling = 1000

// Parse reads a type such as "VARCHAR(20)", "decimal(12, 2)" or "array<long>".
// One that is not Known is told from others by its spelling alone.
func Parse(spelling string, pos contract.Pos) *contract.Type {
	spelling = strings.Join(strings.Fields(strings.ToLower(spelling)), " ")
	if list := listOf.FindStringSubmatch(spelling); list != nil && len(spelling) <= maxSpelling {
		return &contract.Type{Kind: contract.Array, Spelling: "array", Items: Parse(cmp.Or(list[1], list[2]), pos), Pos: pos}
	}
	name, size, scale := spelling, 0, 0
	if found := sized.FindStringSubmatch(spelling); found != nil {
		name = found[1] + found[4]
		size, _ = strconv.Atoi(found[2])
		scale, _ = strconv.Atoi(found[3])
	}
	t := types[name]
	t.Spelling, t.Pos = spelling, pos
	switch t.Kind {
	case contract.Decimal, contract.Time, contract.Timestamp:
		t.Precision, t.Scale = size, scale
	case contract.String, contract.Bytes:
		if size > 0 {
			t.Length = contract.UpTo(int64(size))
		}
	}
	return &t
}

// Known reports whether Parse made sense of a type.
func Known(t *contract.Type) bool { return t.Kind != contract.Other || t.Logical != "" }
