package dbt

import (
	"path"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format"
)

const projectFile = "dbt_project.yml"

// project is what a dbt_project.yml says, and where its models are.
type project struct {
	file, name string
	settings   *document.Node
	// folders are those that hold models, from the root of the tree.
	folders []string
	// snapshotFolders are those that hold snapshots.
	snapshotFolders []string
	// queries are the files that define models, by their stems.
	queries map[string]query
}

// query is the SQL or Python file of a model.
type query struct {
	file string
	// folders lead to it from its model folder.
	folders []string
}

// readProject reads a project file. Paths are the tree's, sorted.
func readProject(file string, text []byte, paths []string) (*project, *contract.Problem) {
	root, problem := document.ParseOneYAML(file, text)
	if problem != nil {
		return nil, problem
	}
	var r document.Reader
	r.Entries(root, projectFile)
	p := &project{file: file, name: root.Get("name").Scalar(), settings: root.Get("models"), queries: map[string]query{}}
	folders := r.Texts(root.Get("model-paths", "source-paths"), "model-paths")
	if folders == nil {
		folders = []string{"models"}
	}
	for _, folder := range folders {
		if computed(folder) {
			folder = "." // it may be any
		}
		folder = path.Join(path.Dir(file), strings.ReplaceAll(folder, `\`, "/"))
		p.folders = append(p.folders, folder)
		for _, file := range under(folder, paths) {
			if format.HasExtension(file, ".sql", ".py") && !installed(file) {
				steps := strings.Split(strings.TrimPrefix(file, folder+"/"), "/")
				p.queries[stem(file)] = query{file, steps[:len(steps)-1]}
			}
		}
	}
	if folders = r.Texts(root.Get("snapshot-paths"), "snapshot-paths"); folders == nil {
		folders = []string{"snapshots"}
	}
	for _, folder := range folders {
		p.snapshotFolders = append(p.snapshotFolders, path.Join(path.Dir(file), folder))
	}
	return p, r.Problem
}

// under returns those of sorted paths that are in a folder.
func under(folder string, paths []string) []string {
	if folder == "." {
		return paths
	}
	start, _ := slices.BinarySearch(paths, folder+"/")
	end, _ := slices.BinarySearch(paths, folder+string(rune('/'+1)))
	return paths[start:end]
}

func within(folder, file string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }

// stem is a file's name without its last extension.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// projectOf returns the project file nearest above a file, if there is one.
func projectOf(file string, has func(string) bool) (string, bool) {
	for file != "." {
		file = path.Dir(file)
		if candidate := path.Join(file, projectFile); has(candidate) {
			return candidate, true
		}
	}
	return "", false
}

// holds reports whether a file is in one of the project's model folders.
func (p *project) holds(file string) bool { return withinAny(p.folders, file) }

func withinAny(folders []string, file string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(folder, file) })
}

// configFor returns the settings along a model's way: the project, the folders
// of its query, its name and its version.
func (p *project) configFor(way []string) config {
	level := p.settings
	layers := config{settingsAt(level)}
	for _, step := range slices.Concat([]string{p.name}, way) {
		level = level.Get(step)
		layers = append(layers, settingsAt(level))
	}
	return layers
}

// settingsAt leaves out a level's folders, which are the mappings with no plus.
func settingsAt(level *document.Node) *document.Node {
	settings := &document.Node{Kind: document.Map}
	for _, entry := range level.Fields() {
		if key, plus := strings.CutPrefix(entry.Key, "+"); plus || !entry.Value.Is(document.Map) {
			settings.Entries = append(settings.Entries, document.Entry{Key: strings.TrimSpace(key), Value: entry.Value})
		}
	}
	return settings
}
