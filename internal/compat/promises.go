package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/contractbot/contractbot/internal/contract"
)

// unclaimed are the new promises that no old one has become yet, by what they are about.
type unclaimed struct {
	moved     moves
	bySubject map[promiseSubject][]*contract.Promise
	taken     map[*contract.Promise]bool
}

type promiseSubject struct{ name, field string }

func indexPromises(promises []contract.Promise, moved moves) unclaimed {
	u := unclaimed{moved: moved, bySubject: map[promiseSubject][]*contract.Promise{}, taken: map[*contract.Promise]bool{}}
	for i, promise := range promises {
		subject := promiseSubject{promise.Name, promise.Field}
		u.bySubject[subject] = append(u.bySubject[subject], &promises[i])
	}
	return u
}

// take claims the first promise on old's subject that like accepts.
func (u unclaimed) take(old contract.Promise, like func(*contract.Promise) bool) (contract.Promise, bool) {
	renamed, _ := u.moved.successor(old.Field)
	for _, subject := range []promiseSubject{{old.Name, old.Field}, {old.Name, renamed}} {
		candidates := u.bySubject[subject]
		if i := slices.IndexFunc(candidates, like); i >= 0 {
			found := candidates[i]
			u.bySubject[subject], u.taken[found] = slices.Delete(candidates, i, i+1), true
			return *found, true
		}
	}
	return contract.Promise{}, false
}

// promises compares the clauses of two SLAs, or two lists of quality rules.
func (d *Diff) promises(moved moves, before, after []contract.Promise, tightened, weakened *Rule) {
	news := indexPromises(after, moved)
	changed := slices.DeleteFunc(slices.Clone(before), func(old contract.Promise) bool {
		_, kept := news.take(old, func(p *contract.Promise) bool { return p.Covers(old) && old.Covers(*p) })
		return kept
	})
	for _, old := range changed {
		rule := tightened
		now, found := news.take(old, func(p *contract.Promise) bool { return p.Covers(old) })
		if !found {
			rule = weakened
			now, found = news.take(old, func(*contract.Promise) bool { return true })
		}
		if found {
			d.promise(rule, old, now, fmt.Sprintf("%s went from %s to %s", old.Subject(), brief(old.Terms()), brief(now.Terms())))
		} else if _, fieldStays := moved.successor(old.Field); fieldStays {
			d.promise(rule, old, now, describePromise(old)+" is no longer promised")
		}
	}
	for i, now := range after {
		if !news.taken[&after[i]] {
			d.promise(tightened, contract.Promise{}, now, describePromise(now)+" is now promised")
		}
	}
}

// promise adds the change from old to now, of which one may be zero.
func (d *Diff) promise(rule *Rule, old, now contract.Promise, summary string) {
	change := Change{
		Rule: rule, Path: cmp.Or(old.Field, now.Field), Promise: cmp.Or(old.Name, now.Name),
		Old: strings.TrimSpace(old.Name + " " + old.Terms()), New: strings.TrimSpace(now.Name + " " + now.Terms()),
		Pos: cmp.Or(now.Pos, d.After.Pos), Summary: summary,
	}
	if now.Name == "" {
		change.Gone = old.Pos
	}
	d.Add(change)
}

func describePromise(p contract.Promise) string {
	if p.Terms() == "" {
		return p.Subject()
	}
	return p.Subject() + " (" + brief(p.Terms()) + ")"
}
