package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/document"
	"github.com/contractbot/contractbot/internal/format/metadata"
	"github.com/contractbot/contractbot/internal/format/tabular"
	"github.com/contractbot/contractbot/internal/nearest"
)

// relation is what a model says beyond its contract.Contract.
type relation struct {
	// model and version are what a ref names.
	model, version string
	// latest is the version that a ref with none means, and latestSchema its columns.
	latest       contract.Stated[string]
	latestSchema *contract.Type
	// name, schema and database are where it is built.
	name, schema, database contract.Stated[string]
	// materialized is empty outside a project, whose file may set it.
	materialized contract.Stated[string]
	access       contract.Stated[access]
	sunset       contract.Stated[string]
	// conditions are the expressions that decide whether it is built and enforced.
	conditions  contract.Stated[string]
	constraints []constraint
	// leniency has, for each column with accepted_values, the settings that soften that test.
	leniency map[string]contract.Stated[string]
}

// Format implements contract.Native.
func (*relation) Format() string { return formatName }

// access is who may ref a model. Wider is greater.
type access int

var accessNames = []string{"private", "protected", "public"}

const protected access = 1

func (a access) String() string { return accessNames[a] }

// modelReader reads one model into its contract.
type modelReader struct {
	document.Reader
	*loader
	*model
	project *project

	contract contract.Contract
	relation relation
}

// use records that the contract was read from a file.
func (r *modelReader) use(file string) {
	if !slices.Contains(r.contract.Sources, file) {
		r.contract.Sources = append(r.contract.Sources, file)
	}
}

func (r *modelReader) read() *contract.Contract {
	c, pos := &r.contract, cmp.Or(r.version, r.properties).Pos
	*c = contract.Contract{Name: r.name, FullName: r.pinned(), Format: formatName, Pos: pos, Sources: []string{pos.File}, Native: &r.relation}
	if r.project != nil {
		c.FullName = contract.JoinPath(r.project.name, c.FullName)
		r.use(r.query.file)
		r.use(r.project.file)
	}
	r.schema()
	r.metadata()
	r.placement()
	r.relation.model, r.relation.version = r.name, r.v()
	if r.version != nil {
		if stated := r.properties.Get("latest_version"); !stated.Blank() && !computed(stated.Text) && compareVersions(stated.Text, r.latest.v()) != 0 {
			r.Failf(stated.Pos, "latest_version is %s, which is not among the versions of %s", stated.Text, r.name)
		}
		r.relation.latest = contract.Stated[string]{Value: r.latest.v(), Pos: cmp.Or(r.properties.Get("latest_version"), r.latest.version).Pos}
	}
	if r.latest != r.model {
		latest := &modelReader{loader: r.loader, project: r.project, model: r.latest}
		latest.schema()
		r.relation.latestSchema = latest.contract.Schema
	}
	metadata.CheckReferences(&r.Reader, c)
	c.Warnings = r.Warnings
	return c
}

// schema reads the columns, with the constraints and tests that limit them.
func (r *modelReader) schema() {
	record := &contract.Type{Kind: contract.Record, Spelling: "record", Pos: cmp.Or(r.version, r.properties).Pos}
	r.contract.Schema = record
	distinct := r.Distinct("a column")
	columns := r.columns(&r.Reader)
	if len(columns) > maxColumns {
		r.Failf(record.Pos, "the model has more than %d columns; split it", maxColumns)
		return
	}
	for _, n := range columns {
		field := r.column(n)
		distinct(field.Name, field.Pos)
		record.Fields = append(record.Fields, field)
	}
	r.relation.leniency = map[string]contract.Stated[string]{}
	for i, n := range columns {
		r.constraints(n.Get("constraints"), record.Fields[i])
		if !n.Get("tests").Blank() && !n.Get("data_tests").Blank() {
			r.Failf(n.Pos, "the column %q has both tests and data_tests, which dbt refuses; keep one list", record.Fields[i].Name)
		}
		r.tests(n.Get("data_tests", "tests"), record.Fields[i])
	}
	r.constraints(r.property("constraints"), nil)
	r.tests(r.property("data_tests", "tests"), nil)
	flat := record.Fields
	record.Fields = nil
	nest(record, flat)
}

var columnKeys = strings.Fields("name data_type description constraints tests data_tests config meta tags quote policy_tags granularity dimension entity")

func (r *modelReader) column(n *document.Node) *contract.Field {
	r.Keys(n, "a column", columnKeys...)
	settings := configOf(n)
	meta := settings.meta()
	field := &contract.Field{
		Name: r.Required(n, "name", "a column"), Pos: n.Pos, Nullable: true, Optional: true,
		Description: r.description(n.Get("description"), "description"),
		Unit:        meta.Get("unit").Scalar(),
		Timezone:    meta.Get("timezone").Scalar(),
		Deprecated:  metadata.Deprecation(&document.Reader{}, meta.Get("deprecated")),
		Notes:       notes(settings, document.Notes(meta, "unit", "timezone", "deprecated"), "tags", "policy_tags", "quote"),
	}
	if dataType := n.Get("data_type"); r.Text(dataType, "data_type") != "" {
		field.Type = tabular.Parse(dataType.Text, dataType.Pos)
	} else {
		field.Type = &contract.Type{Spelling: "no data_type", Pos: n.Pos}
		r.Warnf(n.Pos, "the column %q has no data_type, which dbt needs to enforce the contract; add one", field.Name)
	}
	return field
}

// notes joins some settings to what meta says that is not read.
func notes(settings config, meta contract.Notes, keys ...string) contract.Notes {
	all := contract.Notes{}
	maps.Copy(all, meta)
	for _, key := range keys {
		if value := settings.get(key); value != nil {
			all[key] = strings.Trim(value.Prose(), "[]")
		}
	}
	return all
}

func (r *modelReader) metadata() {
	c, meta := &r.contract, r.config.meta()
	c.Description = document.Stated(r.property("description"), "description", r.description)
	c.Notes = notes(r.config, document.Notes(meta, slices.Concat(ownerKeys, metadata.EmbeddedKeys)...), "tags")
	c.Owner = ownershipOf(meta, r.group()).owner()
	if r.relation.sunset = document.Stated(r.property("deprecation_date"), "deprecation_date", r.Text); r.relation.sunset.IsSet() {
		c.Status = contract.Stated[contract.Status]{Value: contract.Deprecated, Pos: r.relation.sunset.Pos}
	}
	// The primary key wins over a business key, which would otherwise hide a change to it.
	key := c.Key
	metadata.Embedded(&r.Reader, c, meta)
	c.Key = key.Or(c.Key)
	// A version may be any text, and one that is no number is known by its name alone.
	c.Version = document.Parsed(&document.Reader{}, r.version.Get("v"), "v", contract.ParseVersion).Or(c.Version)
}

// placement reads where and how the model is built, and who may use it.
func (r *modelReader) placement() {
	built, pos := &r.relation, r.contract.Pos
	setting := func(key string) contract.Stated[string] { return document.Stated(r.config.get(key), key, r.Text) }
	built.name = setting("alias").Or(contract.Stated[string]{Value: r.pinned(), Pos: pos})
	built.schema, built.database = setting("schema").Or(setting("dataset")), setting("database").Or(setting("project")).Or(setting("catalog"))
	if alias := built.name.Value; alias != r.pinned() && !computed(alias) {
		r.contract.Aliases = append(r.contract.Aliases, alias)
	}
	if built.materialized = setting("materialized"); !built.materialized.IsSet() && r.project != nil {
		built.materialized.Value = "view"
	}

	stated := setting("access")
	built.access = contract.Stated[access]{Value: protected, Pos: cmp.Or(stated.Pos, pos)}
	if i := slices.Index(accessNames, strings.ToLower(stated.Value)); i >= 0 {
		built.access.Value = access(i)
	} else if stated.IsSet() && !computed(stated.Value) {
		r.Failf(stated.Pos, "access must be private, protected or public, not %q%s", stated.Value, nearest.Hint(stated.Value, accessNames))
	}

	for _, n := range []*document.Node{r.config.get("enabled"), r.config.get("contract", "enforced")} {
		if _, known := flag(n, true); !known {
			built.conditions.Value += bare(n.Prose())
			built.conditions.Pos = n.Pos
		}
	}
}
