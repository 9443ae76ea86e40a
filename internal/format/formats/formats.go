// Package formats is where each format is registered.
package formats

import (
	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/format/avro"
	"github.com/contractbot/contractbot/internal/format/plain"
)

// Known is every format that contractbot reads.
var Known = format.Set{
	All: []format.Format{
		avro.Format{},
		plain.Format{},
	},
	Plain: plain.Format{},
}
