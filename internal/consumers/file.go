package consumers

import (
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format/metadata"
)

// Paths are where a repository registers its consumers. The first that exists counts.
var Paths = []string{".github/contract-consumers.yml", ".github/contract-consumers.yaml"}

// File is a repository's list of its consumers.
type File struct {
	Consumers []contract.Consumer
	Warnings  []contract.Problem
}

// ParseFile reads a consumers file.
func ParseFile(path string, data []byte) (File, *contract.Problem) {
	root, problem := document.ParseOneYAML(path, document.Decode(data))
	if problem != nil {
		return File{}, problem
	}
	var r document.Reader
	r.Keys(root, "the file", "consumers")
	if root != nil && root.Get("consumers") == nil {
		r.Failf(root.Pos, "the file has no consumers key; put the list under consumers:")
	}
	file := File{Consumers: metadata.Consumers(&r, root.Get("consumers"))}
	lines := map[string]int{}
	for _, consumer := range file.Consumers {
		if line, taken := lines[strings.ToLower(consumer.Name)]; taken {
			r.Failf(consumer.Pos, "there is already a consumer %q on line %d; list all its reads there", consumer.Name, line)
		}
		lines[strings.ToLower(consumer.Name)] = consumer.Pos.Line
		for _, read := range consumer.Reads {
			if read.Contract.Value == "" {
				r.Failf(consumer.Pos, "%s doesn't say which contract it reads; add reads: [{contract: NAME}]", consumer.Name)
			}
		}
	}
	if r.Problem != nil {
		return File{}, r.Problem
	}
	file.Warnings = r.Warnings
	return file, nil
}

// Readers returns those of a contract in the repository that the file is in,
// whose name is not known there: any repository in a reference will do.
func (f File) Readers(c *contract.Contract) ([]Reader, error) {
	readers := ListedIn(c)
	for _, consumer := range f.Consumers {
		for _, read := range consumer.Reads {
			if c.AnswersTo(ParseRef(read.Contract.Value).Name) {
				readers = append(readers, ReaderOf(consumer, read, Registered))
			}
		}
	}
	return readers, nil
}
