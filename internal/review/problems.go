package review

import (
	"slices"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/format"
	"github.com/contractbot/contractbot/internal/policy"
	"github.com/contractbot/contractbot/internal/tree"
)

func failedPaths(loaded format.Loaded) map[string]bool {
	paths := make(map[string]bool, len(loaded.Failures))
	for _, failure := range loaded.Failures {
		paths[failure.Path] = true
	}
	return paths
}

// report sorts what is wrong in the files into obstacles and warnings. Only
// what the change brings about blocks.
func (c *comparer) report(olds, news format.Loaded) {
	wasBroken, oldContent := failedPaths(olds), map[tree.ID]bool{}
	for _, path := range c.changed {
		if id, ok := c.Before.ID(path); ok {
			oldContent[id] = oldContent[id] || wasBroken[path]
		}
	}
	drafts, standing := map[string]bool{}, map[string]bool{}
	for _, old := range olds.Contracts {
		drafts[old.Pos.File] = old.Status.Value == contract.Draft
		for _, problem := range slices.Concat(old.Warnings, old.Defects) {
			standing[problem.Message] = true
		}
	}

	type report struct {
		contract.Problem
		blocks bool
	}
	reported := map[report]bool{}
	add := func(path string, problem contract.Problem, blocks, old bool) {
		settings := c.judging.ForPath(path)
		blocks = blocks && !drafts[path] && !settings.Copy.Value
		switch key := (report{problem, blocks}); {
		case reported[key], reported[report{problem, true}]:
		case blocks:
			reported[key] = true
			c.Obstacles = append(c.Obstacles, policy.Unreadable(problem, settings))
		case c.isChanged(problem.Pos.File) || !old:
			reported[key] = true
			c.Warnings = append(c.Warnings, Warning{problem, old})
		}
	}

	for _, failure := range news.Failures {
		id, _ := c.After.ID(failure.Path)
		old := wasBroken[failure.Path] || oldContent[id] // perhaps under another name
		add(failure.Path, failure.Problem, !old, old)
	}
	for _, current := range news.Contracts {
		for _, defect := range current.Defects {
			id, _ := c.After.ID(defect.Pos.File)
			_, moved := oldContent[id]
			old := standing[defect.Message] && (moved || !c.isChanged(defect.Pos.File))
			add(current.Pos.File, defect, !old, old)
		}
		for _, warning := range current.Warnings {
			add(current.Pos.File, warning, false, standing[warning.Message])
		}
	}
}
