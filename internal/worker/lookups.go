package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/consumers"
	"github.com/contractbot/contractbot/internal/report"
	"github.com/contractbot/contractbot/internal/store"
)

// mostRows keeps a table of consumers within a comment.
const mostRows = 40

// catalogue is the registry, as much of it as may be shown on the run's repository.
type catalogue struct {
	ctx context.Context
	*run
}

// Named implements consumers.Catalogue. A retired contract counts only where no live one has the name.
func (c catalogue) Named(name string) ([]consumers.Entry, error) {
	found, err := c.Store.ContractsNamed(c.ctx, c.repo, name)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(found, func(r store.Registered) bool { return !r.Retired }) {
		found = slices.DeleteFunc(found, func(r store.Registered) bool { return r.Retired })
	}
	var entries []consumers.Entry
	for _, registered := range found {
		for version, err := range c.Store.Versions(c.ctx, registered.ID) {
			entry := consumers.Entry{ID: registered.ID, Repository: registered.Repository.FullName(), RepositoryID: registered.Repository.ID, Retired: registered.Retired}
			if err == nil {
				entry.Contract, err = version.Load(registered.Name, &c.index)
			}
			if err != nil {
				return nil, err
			}
			if entry.Contract != nil {
				entries = append(entries, entry)
			}
			break
		}
	}
	return entries, nil
}

// Names implements consumers.Catalogue.
func (c catalogue) Names() ([]string, error) { return c.Store.ContractNames(c.ctx, c.repo) }

// orMiss makes a name that picks out no contract a reply rather than a failure.
func orMiss(err error) (string, error) {
	if miss, ok := errors.AsType[consumers.Miss](err); ok {
		return report.Text("Sorry: " + string(miss)), nil
	}
	return "", err
}

func (p *pullRun) consumers(ctx context.Context, req request) (string, error) {
	query, _ := req.words.Argument()
	if query == "" {
		return p.consumersHit(), nil
	}
	entry, field, err := consumers.Look(catalogue{ctx, p.run}, query)
	if err != nil {
		return orMiss(err)
	}
	readers, err := p.inventory(ctx, entry.RepositoryID, entry.Repository).Readers(entry.Contract)
	return report.ReadershipOf(entry.Contract, field, readers).Markdown(mostRows), err
}

func (p *pullRun) consumersHit() string {
	var hit []consumers.Reader
	registered := false
	for _, ruling := range p.review.Rulings {
		for _, f := range ruling.Findings {
			if f.Class >= compat.Risky {
				hit, registered = append(hit, f.Hit...), registered || len(ruling.Readers) > 0
			}
		}
	}
	switch hit = consumers.Distinct(hit); {
	case !p.pull.Open:
		return "This pull request is closed. Ask about a contract: `/contract consumers CONTRACT[.FIELD]`."
	case p.review.Class() < compat.Risky:
		return p.unlessBlind("No change here is risky or breaking, so no consumer is hit.")
	case len(hit) > 0:
		return fmt.Sprintf("**This pull request hits %s.**\n\n%s", report.Count(len(hit), "consumer"), report.ReadersMarkdown(hit, mostRows))
	case registered:
		return "No registered consumer reads the fields that change here."
	}
	return "Nobody is registered as a consumer of these contracts, which doesn't mean that nobody reads them."
}

func (p *pullRun) history(ctx context.Context, req request) (string, error) {
	const mostVersions, mostChanges = 15, 6
	name, _ := req.words.Argument()
	if name == "" {
		return "Say which contract: `/contract history CONTRACT`.", nil
	}
	generations, err := consumers.Find(catalogue{ctx, p.run}, consumers.ParseRef(name))
	if err != nil {
		return orMiss(err)
	}
	var out strings.Builder
	for _, entry := range generations[:min(len(generations), 2)] {
		log, err := p.Store.Changelog(ctx, entry.ID, mostVersions)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "**%s**, in %s. %s\n\n%s\n", report.Text(entry.Name), report.Code(entry.Repository+" "+entry.Pos.File),
			report.Text(report.Ownership(entry.Contract)), report.ChangelogMarkdown(log, mostChanges))
	}
	return out.String(), nil
}
