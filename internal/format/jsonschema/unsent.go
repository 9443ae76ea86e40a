package jsonschema

import (
	"maps"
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
	sent := s.Or(options...)
	if f.keyed() {
		sent = s.And(sent, s.Only(valueset.Object, s.matchesSeveral([]*union{f.after}).Not()))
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
		return s.And(sent, s.lacking(offered.properties(), known))
	}
	return sent
}

// keyed reports whether each object of the reader's oneOf requires a property
// that, of the writer's, only its own version sends. No record then matches two.
func (f fork) keyed() bool {
	if f.before == nil || f.after == nil || !f.before.exclusive || !f.after.exclusive ||
		(len(f.pairs)+len(f.removed))*(len(f.pairs)+len(f.added)) > maxWeighed {
		return false
	}
	var writers, readers []branch
	for _, pair := range f.pairs {
		writers, readers = append(writers, pair[0]), append(readers, pair[1])
	}
	senders := map[int]func(string) bool{}
	for i, b := range append(writers, f.removed...) {
		if b.kinds()&valueset.Object != 0 {
			senders[i] = b.possible().sendable()
		}
	}
	for i, b := range append(readers, f.added...) {
		isKey := func(name string) bool {
			for j, maySend := range senders {
				if (j != i || i >= len(f.pairs)) && maySend(name) {
					return false
				}
			}
			return true
		}
		if b.kinds()&valueset.Object != 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(b.own().required())), isKey) {
			return false
		}
	}
	return true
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
	var absent []*valueset.Set
	maySend := writer.sendable()
	for _, p := range properties {
		if !maySend(p.name) {
			absent = append(absent, s.Member(p.name, s.None))
		}
	}
	return s.And(absent...)
}

// sendable returns a function that reports whether a writer provides for the property of a name.
func (c conjunction) sendable() func(name string) bool {
	var tests []*node
	for _, n := range c {
		if n.isMap() {
			return func(string) bool { return true }
		}
		for _, conditional := range n.conditionals {
			tests = append(tests, conditional.test)
		}
	}
	c = slices.Concat(c, closure(tests, (*node).inPlace))
	mentioned := map[string]bool{}
	for _, check := range c.checks("required", "dependentRequired") {
		mentioned[check.when] = true
		for _, name := range check.names {
			mentioned[name.Value] = true
		}
	}
	return func(name string) bool {
		return mentioned[name] || slices.ContainsFunc(c, func(n *node) bool { return len(without(n.member(name), []*node{n.additional})) > 0 })
	}
}

// isMap reports whether n provides for properties that it doesn't declare. A
// rule for names does so unless it is only the style of those declared.
func (n *node) isMap() bool {
	limits := func(values *node) bool { return !values.admitsAll() && !values.target().never }
	if limits(n.additional) || limits(n.unevaluatedProperties) {
		return true
	}
	_, listed := conjunctionOf(n.names).values()
	return listed || limits(n.names) && len(n.properties) == 0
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
	if slot, paired := containsSlot(writer, reader); paired {
		// Other rules for the items may declare what contains doesn't.
		for _, items := range itemSlots(writer, writer) {
			slot.before.perhaps = append(slot.before.perhaps, items.before.possible()...)
		}
		all = append(all, s.ItemsFrom(0, s.Or(s.admitted(slot.before).Not(), s.declaredOnly(slot.before, slot.after))))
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
