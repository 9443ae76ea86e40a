package jsonschema

import (
	"slices"

	"github.com/contractbot/contractbot/internal/format/jsonschema/valueset"
)

// maxPlaces bounds the pairs of places in two versions that are looked at.
const maxPlaces = 200_000

// sent returns what a producer on one version sends, as far as a reader on
// another can tell. It is all that the writer admits, with the one exception to
// set inclusion: an open object doesn't hold a property that only the reader declares.
func (s *sets) sent(writer, reader view) *valueset.Set {
	return s.And(s.admitted(writer), s.declaredOnly(writer, reader))
}

func (s *sets) declaredOnly(writer, reader view) *valueset.Set {
	if len(reader.heads) == 0 || s.meaning.alike(writer.heads, reader.heads) {
		return s.All
	}
	key := [2]string{s.key(writer), s.key(reader)}
	if s.unsents[key] == nil {
		s.unsents[key] = s.Defer(func() *valueset.Set {
			if s.places++; s.places > maxPlaces {
				return s.Opaque(tooManyPlaces, 0)
			}
			if f, forks := s.forkOf(writer, reader); forks {
				return s.declaredInBranches(f, reader)
			}
			return s.And(s.declaredInMembers(writer, reader), s.declaredInSlots(writer, reader), s.declaredInOutcomes(writer, reader))
		})
	}
	return s.unsents[key]
}

const tooManyPlaces = "the schema has more branches than can be followed"

func (s *sets) declaredInBranches(f fork, reader view) *valueset.Set {
	var options []*valueset.Set
	for _, pair := range f.pairs {
		options = append(options, s.sent(pair[0].view, pair[1].view))
	}
	for _, b := range f.removed {
		options = append(options, s.admitted(b.view))
	}
	// A new variant is no likelier to be sent by chance than a new property.
	if len(f.pairs) > 0 && len(f.added) > 0 {
		var known, offered conjunction
		for _, pair := range f.pairs {
			known = append(known, pair[0].possible()...)
		}
		for _, b := range f.removed {
			known = append(known, b.possible()...)
		}
		for _, b := range f.added {
			offered = append(offered, b.parts[len(reader.parts):]...)
		}
		return s.And(s.Or(options...), s.lacking(offered.properties(), known))
	}
	return s.Or(options...)
}

func (s *sets) declaredInMembers(writer, reader view) *valueset.Set {
	declared := reader.possible().properties()
	all := []*valueset.Set{s.lacking(declared, writer.possible())}
	written, read := writer.members(), reader.members()
	for _, p := range declared {
		if member := written(p.name); len(member.heads) > 0 {
			all = append(all, s.Member(p.name, s.declaredOnly(member, read(p.name))))
		}
	}
	return s.And(all...)
}

// lacking returns the values without those of some properties that a writer says nothing of.
func (s *sets) lacking(properties []*property, writer conjunction) *valueset.Set {
	var tests []*node
	for _, n := range writer {
		// With a rule for all its names or values, the object is a map.
		if !n.additional.admitsAll() || !n.unevaluatedProperties.admitsAll() || !n.names.admitsAll() {
			return s.All
		}
		for _, c := range n.conditionals {
			tests = append(tests, c.test)
		}
	}
	writer = slices.Concat(writer, closure(tests, (*node).inPlace))
	mentioned := map[string]bool{}
	for _, c := range writer.checks("required", "dependentRequired") {
		mentioned[c.when] = true
		for _, name := range c.names {
			mentioned[name.Value] = true
		}
	}
	var absent []*valueset.Set
	for _, p := range properties {
		declares := func(n *node) bool { return len(without(n.member(p.name), []*node{n.additional})) > 0 }
		if !mentioned[p.name] && !slices.ContainsFunc(writer, declares) {
			absent = append(absent, s.Member(p.name, s.None))
		}
	}
	return s.And(absent...)
}

func (s *sets) declaredInSlots(writer, reader view) *valueset.Set {
	var all []*valueset.Set
	for _, slot := range itemSlots(writer, reader) {
		if inner := s.declaredOnly(slot.before, slot.after); slot.from {
			all = append(all, s.ItemsFrom(slot.index, inner))
		} else {
			all = append(all, s.Item(slot.index, inner))
		}
	}
	for _, slot := range mapSlots(writer, reader) {
		if len(slot.before.heads) == 0 {
			continue
		}
		names := s.declared(writer.possible()...).Not()
		if slot.pattern != nil {
			names = s.And(s.Matching(slot.pattern.pattern), s.Texts(namesOfProperties(writer.possible().properties())...).Not())
		}
		all = append(all, s.Members(names, s.declaredOnly(slot.before, slot.after)))
	}
	return s.And(all...)
}

func namesOfProperties(properties []*property) []string {
	names := make([]string, len(properties))
	for i, p := range properties {
		names[i] = p.name
	}
	return names
}

func (s *sets) declaredInOutcomes(writer, reader view) *valueset.Set {
	changed, _, _ := s.outcomes(writer, reader)
	all := make([]*valueset.Set, len(changed))
	for i, pair := range changed {
		all[i] = s.Or(s.admitted(pair[0]).Not(), s.declaredOnly(pair[0], pair[1]))
	}
	return s.And(all...)
}
