package tabular_test

import (
	"testing"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

func TestAColumnMovesToAndFromAvro(t *testing.T) {
	for _, c := range []struct {
		avro, column string
		want         compat.Class
	}{
		{`["null", "string"], "default": null`, "text", compat.Compatible},
		{`{"type": "int", "logicalType": "date"}`, "date NOT NULL", compat.Compatible},
		{`{"type": "string", "logicalType": "uuid"}`, "uuid NOT NULL", compat.Compatible},
		{`{"type": "long", "logicalType": "timestamp-millis"}`, "timestamptz NOT NULL", compat.Compatible},
		{`{"type": "long", "logicalType": "timestamp-millis"}`, "timestamptz(3) NOT NULL", compat.Compatible},
		{`{"type": "long", "logicalType": "local-timestamp-millis"}`, "timestamptz NOT NULL", compat.Breaking},
		{`{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}`, "numeric(9, 2) NOT NULL", compat.Compatible},
		{`{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}`, "numeric(9, 4) NOT NULL", compat.Breaking},
	} {
		avro := reviewtest.Files{"t.avsc": `{"type": "record", "name": "t", "fields": [{"name": "x", "type": ` + c.avro + `}]}`}
		sql := reviewtest.Files{"t.sql": "CREATE TABLE t (x " + c.column + ");"}
		for _, sides := range [][2]reviewtest.Files{{avro, sql}, {sql, avro}} {
			if r := reviewtest.Diff(t, sides[0], sides[1]); max(r.Class(), compat.Compatible) != c.want {
				t.Errorf("%s and %s: got %q", c.avro, c.column, reviewtest.Changes(r))
			}
		}
	}
}
