package dbt

import (
	"path"
	"reflect"
	"slices"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format"
)

// Limits on one model, above those of any warehouse. Each version is read with
// all the columns, and each constraint looks through them.
const (
	maxVersions = 100
	maxColumns  = 20_000
)

// loader reads each file that models share once.
type loader struct {
	files    format.Files
	projects map[string]*project
	docs     map[string]map[string]string
	groups   map[string][]*document.Node
}

// Load implements format.Format.
func (Format) Load(files format.Files, paths []string) format.Loaded {
	l := &loader{files, map[string]*project{}, map[string]map[string]string{}, map[string][]*document.Node{}}
	var loaded format.Loaded
	for _, file := range paths {
		if contracts, problem := l.load(file); problem == nil || l.mayHoldContracts(file) {
			loaded.Add(file, problem, contracts...)
		}
	}
	return loaded
}

// mayHoldContracts reports whether a file that can't be read is ours to report.
// Where it is not, any contract that it did hold is reported as removed.
func (l *loader) mayHoldContracts(file string) bool {
	text, problem := l.files.Text(file)
	if mentionsEnforcement(text) {
		return true
	}
	projectPath, inProject := projectOf(file, l.files.Has)
	if !inProject || problem != nil {
		return inProject
	}
	text, _ = l.files.Text(projectPath) // one that can't be read mentions nothing
	p := l.projects[projectPath]
	return mentionsEnforcement(text) && (p == nil || p.holds(file))
}

// project returns the project that a file is in, or nil.
func (l *loader) project(file string) (*project, *contract.Problem) {
	file, found := projectOf(file, l.files.Has)
	if !found || l.projects[file] != nil {
		return l.projects[file], nil
	}
	text, problem := l.files.Text(file)
	if problem == nil {
		l.projects[file], problem = readProject(file, text, l.files.Paths())
	}
	if problem != nil {
		delete(l.projects, file)
	}
	return l.projects[file], problem
}

func (l *loader) load(file string) ([]*contract.Contract, *contract.Problem) {
	p, problem := l.project(file)
	if problem != nil {
		return nil, problem
	}
	text, problem := l.files.Text(file)
	if problem != nil {
		return nil, problem
	}
	root, problem := document.ParseOneYAML(file, text)
	if problem != nil {
		return nil, problem
	}
	var r document.Reader
	var contracts []*contract.Contract
	lines := map[string]int{}
	for _, properties := range r.Items(root.Get("models"), "models") {
		if r.Required(properties, "name", "a model"); r.Problem != nil {
			break
		}
		r.Items(properties.Get("versions"), "versions")
		versions := l.versions(&r, p, properties)
		for _, c := range versions {
			if line, taken := lines[c.FullName]; taken {
				r.Failf(c.Pos, "%s is already described on line %d; keep one of them", contract.ShortName(c.FullName), line)
			}
			lines[c.FullName] = c.Pos.Line
		}
		contracts = append(contracts, versions...)
	}
	return contracts, r.Problem
}

// versions reads those versions of a model that are built, under a contract.
func (l *loader) versions(r *document.Reader, p *project, properties *document.Node) []*contract.Contract {
	var contracts []*contract.Contract
	models, shared := modelsOf(properties), map[string]*contract.Field{}
	if len(models) > maxVersions {
		r.Failf(properties.Pos, "the model has more than %d versions; remove those that are retired", maxVersions)
		return nil
	}
	for _, m := range models {
		if m.version != nil {
			r.Required(m.version, "v", "a version")
		}
		var calls []call
		if p != nil {
			if !m.locate(p) {
				continue
			}
			text, problem := l.files.Text(m.query.file)
			if problem != nil {
				r.Failf(problem.Pos, "%s", problem.Message)
			}
			calls = callsIn(m.query.file, text, "config")
		}
		if m.configure(p, calls); !m.config.enabled() || !m.config.enforced() {
			continue
		}
		reader := &modelReader{loader: l, project: p, model: m}
		c := reader.read()
		if problem := reader.Problem; problem != nil {
			r.Failf(problem.Pos, "%s", problem.Message)
		}
		shareColumns(c.Schema.Fields, shared)
		contracts = append(contracts, c)
	}
	return contracts
}

// shareColumns makes a column that versions have in common one field, so that an
// edit to it is one change.
func shareColumns(fields []*contract.Field, shared map[string]*contract.Field) {
	for i, field := range fields {
		if reflect.DeepEqual(field, shared[field.Name]) {
			fields[i] = shared[field.Name]
		}
		shared[field.Name] = fields[i]
	}
}

// providers lists the files of the model's project that provide a symbol.
func (r *modelReader) providers(symbol string) []string {
	return slices.DeleteFunc(slices.Clone(r.files.Providers(symbol, r.properties.Pos.File)), func(file string) bool {
		return r.project != nil && !within(path.Dir(r.project.file), file)
	})
}

func (l *loader) docsIn(file string) map[string]string {
	if _, read := l.docs[file]; !read {
		text, _ := l.files.Text(file) // a description is not worth a failure
		l.docs[file] = docBlocks(text)
	}
	return l.docs[file]
}

// group returns the entry of the model's group, or nil.
func (r *modelReader) group() *document.Node {
	name := r.config.get("group").Scalar()
	if name == "" {
		return nil
	}
	for _, file := range r.providers(groupsSymbol) {
		if _, read := r.groups[file]; !read {
			// An owner is not worth a failure.
			text, _ := r.files.Text(file)
			root, _ := document.ParseOneYAML(file, text)
			r.groups[file] = document.OneOrMore(root.Get("groups"))
		}
		if group := named(r.groups[file], name); group != nil {
			r.use(file)
			return group
		}
	}
	return nil
}

// named returns the entry of a name, or nil.
func named(entries []*document.Node, name string) *document.Node {
	if i := slices.IndexFunc(entries, func(n *document.Node) bool { return n.Get("name").Scalar() == name }); i >= 0 {
		return entries[i]
	}
	return nil
}
