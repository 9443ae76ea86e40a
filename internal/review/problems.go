package review

import (
	"slices"

	"github.com/contractbot/contractbot/internal/consumers"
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
	// drafts is true for the files that hold nothing but drafts.
	drafts, standing := map[string]bool{}, map[string]bool{}
	for _, old := range olds.Contracts {
		soFar, seen := drafts[old.Pos.File]
		drafts[old.Pos.File] = old.Status.Value == contract.Draft && (soFar || !seen)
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

// checkConsumersFile blocks a change that breaks the consumers file, which would
// un-register everyone in it with no word to them.
func (c *comparer) checkConsumersFile() error {
	edited := slices.ContainsFunc(consumers.Paths, c.isChanged)
	if !edited && len(c.Cases) == 0 {
		return nil
	}
	file, problem, err := ReadConsumers(c.After)
	if err != nil {
		return err
	}
	if problem == nil {
		if edited {
			c.warn(file.Warnings)
		}
		return nil
	}
	_, earlier, err := ReadConsumers(c.Before)
	if earlier == nil {
		c.Obstacles = append(c.Obstacles, policy.Unreadable(*problem, c.judging.Top()))
	} else {
		c.Warnings = append(c.Warnings, Warning{*problem, true})
	}
	return err
}

func (c *Comparison) warn(problems []contract.Problem) {
	for _, problem := range problems {
		c.Warnings = append(c.Warnings, Warning{Problem: problem})
	}
}
