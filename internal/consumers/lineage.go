package consumers

import "github.com/contractbot/contractbot/internal/contract"

// Node is something that reads data, and may make more: a registered consumer,
// a dbt model or exposure, a job that reports its lineage.
type Node struct {
	Name string
	// Owners are GitHub logins and teams, each with its @.
	Owners []string
	Slack  string
	Origin Origin
	Inputs []Input
	// Outputs are the datasets that it makes, by the names that Inputs use.
	Outputs []string
}

// Input is a node's use of one dataset.
type Input struct {
	// Dataset is a contract's name as a Ref spells it, or another node's output.
	Dataset string
	// Internal says that Dataset is an output in the node's own repository, as
	// the model that a dbt ref names is.
	Internal bool
	// Fields are the dotted paths that it reads. None means all.
	Fields []string
	// Feeds has, for each of Fields, the output's columns that are made from it.
	// Without it, any field may reach any column.
	Feeds    map[string][]string
	Requires []contract.Promise
}
