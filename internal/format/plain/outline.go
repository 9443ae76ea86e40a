package plain

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/format/metadata"
	"github.com/contractbot/contractbot/internal/nearest"
)

// Outline implements format.Format. Other people's YAML can have a contract key
// too, so it takes a second key of ours, or a sidecar's name, to be a contract.
func (Format) Outline(path string, text []byte) format.Outline {
	if !bytes.Contains(text, []byte("contract")) {
		return format.Outline{}
	}
	keys := topLevelKeys(path, text)
	ours := func(key string) bool {
		_, misspelt := nearest.Word(key, []string{"schema"})
		return misspelt || slices.Contains(metadata.Sections, key)
	}
	sidecarName := strings.Contains(strings.ToLower(path), ".contract.y")
	if !slices.Contains(keys, "contract") || !sidecarName && !slices.ContainsFunc(keys, ours) {
		return format.Outline{}
	}

	outline := format.Outline{Holds: true, Names: names(text)}
	if fileKey.Match(text) {
		roots, _ := document.ParseYAML(path, text) // Load reports what is wrong
		for _, root := range roots {
			if file := root.Get("schema").Get("file"); file != nil {
				outline.Describes = target(file)
			}
		}
	}
	return outline
}

var (
	fileKey = regexp.MustCompile(`file["']?\s*:`)
	nameKey = regexp.MustCompile(`\bname["']?\s*:\s*["']?([^"',}#\n]+)`)
)

// topLevelKeys finds the keys of a file without parsing it, so that a contract
// is still known for one when it is broken.
func topLevelKeys(path string, text []byte) []string {
	var keys []string
	margin := len(text)
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if indent > margin || len(bytes.TrimSpace(content)) == 0 || bytes.ContainsAny(content[:1], "#%") {
			continue
		}
		if keys == nil && content[0] == '{' {
			return flowKeys(path, text)
		}
		if key, _, ok := bytes.Cut(content, []byte(":")); ok {
			margin = indent
			keys = append(keys, strings.Trim(string(key), `"' `))
		}
	}
	return keys
}

func flowKeys(path string, text []byte) []string {
	var keys []string
	roots, _ := document.ParseYAML(path, text) // a template may start with a brace too
	for _, root := range roots {
		for _, entry := range root.Entries {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// names returns the first few names after the contract key. One of them is the
// contract's, unless its block is of a most unusual length.
func names(text []byte) []string {
	const window, few = 2000, 4
	_, block, found := bytes.Cut(text, []byte("\ncontract:"))
	if !found || bytes.HasPrefix(text, []byte("contract:")) {
		block = text
	}
	var names []string
	for _, match := range nameKey.FindAllSubmatch(block[:min(len(block), window)], few) {
		names = append(names, strings.ToLower(strings.TrimSpace(string(match[1]))))
	}
	return names
}
