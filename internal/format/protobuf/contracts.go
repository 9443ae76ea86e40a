package protobuf

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/contract"
)

func (w *walker) contracts(before, after *Schema) {
	roots := pair{before.Descriptor, after.Descriptor}
	// Contracts that nothing else matches are paired by their file, however unlike they are.
	unrelated := w.Before.Name != w.After.Name && roots.before.Name() != roots.after.Name() && before.Shape() != after.Shape()
	if unrelated || kindOf(roots.before) != kindOf(roots.after) {
		w.Add(compat.Removed(w.Before))
		w.Add(compat.Added(w.After))
		return
	}
	w.names(site{}, roots)
	w.aliases()
	w.files(w.olds.fileOf(roots.before), w.news.fileOf(roots.after))
	w.enqueue(site{}, roots)
	w.drain()
	if message, ok := roots.before.(protoreflect.MessageDescriptor); ok {
		w.nested("", message, roots.after.(protoreflect.MessageDescriptor))
	}
}

// names reports a declaration's new name. The change is placed where the name
// was edited, so that it is one change for all that use or stand in the type.
func (w *walker) names(at site, types pair) {
	was, is := types.before.FullName(), types.after.FullName()
	if was == is {
		return
	}
	home := w.news.fileOf(types.after)
	if kindOf(types.before) == "service" {
		w.Add(compat.Change{
			Rule: compat.ContractRenamed, Old: string(was), New: string(is), Pos: home.posOf(is),
			Summary: fmt.Sprintf("the service %s is now %s", was, is),
			Harm:    "its full name is in the path of every call, so callers get UNIMPLEMENTED",
			Fix:     "Serve it under both names until callers have moved.",
		})
		return
	}
	if from, to := types.before.ParentFile().Package(), types.after.ParentFile().Package(); from != to {
		w.Add(compat.Change{
			Rule: compat.NamespaceChanged, Old: string(from), New: string(to), Pos: home.at(home.packageLine),
			Summary: fmt.Sprintf("the package went from %s to %s", cmp.Or(from, "none"), cmp.Or(to, "none")),
			Harm:    "generated code moves, and an Any that holds one of its messages no longer unpacks",
			Fix:     "Keep the package, or check that consumers can follow.",
		})
	}
	for types.before.Name() == types.after.Name() && kindOf(types.before.Parent()) == "message" && kindOf(types.after.Parent()) == "message" {
		types = pair{types.before.Parent(), types.after.Parent()}
	}
	if from, to := localName(types.before), localName(types.after); from != to {
		w.Add(compat.Change{
			Rule: compat.TypeRenamed, Path: at.path, Old: from, New: to, Pos: home.posOf(types.after.FullName()), Type: w.olds.types[types.before],
			Summary: fmt.Sprintf("the %s %s was renamed to %s", kindOf(types.before), from, to),
			Harm:    "binary records are unharmed, but generated code, and whatever knows the type by name, loses it",
			Fix:     "Keep the name, or check that consumers can follow.",
		})
	}
}

// aliases reports that a sidecar gives the messages of its file another name.
func (w *walker) aliases() {
	if w.Before.Name != w.After.Name || len(w.After.Aliases) == 0 {
		return
	}
	for _, alias := range w.Before.Aliases {
		if !w.After.AnswersTo(alias) {
			w.Add(compat.Change{
				Rule: compat.ContractRenamed, Old: alias, New: w.After.Aliases[0], Pos: contract.Pos{File: w.After.Sources[len(w.After.Sources)-1], Line: 1},
				Summary: fmt.Sprintf("%s is now called %s, with no alias", alias, w.After.Aliases[0]),
			})
		}
	}
}

// files compares what the files of two contracts say of all that they hold.
func (w *walker) files(before, after *file) {
	if before.path != after.path {
		w.Add(compat.Change{
			Rule: compat.DeclarationMoved, Old: before.path, New: after.path, Pos: after.at(after.syntaxLine),
			Summary: fmt.Sprintf("%s moved from %s to %s", w.After.Name, before.path, after.path),
		})
	}
	for _, key := range keysOf(before.options, after.options) {
		was, is := before.options[key], after.options[key]
		if was.Value == is.Value || key == "deprecated" {
			continue
		}
		change := optionChange(key, was.Value, is.Value)
		if change.Pos = cmp.Or(is.Pos, after.at(after.packageLine)); !is.IsSet() {
			change.Gone = was.Pos
		}
		w.Add(change)
	}
}

// nested compares the types declared in a message. Those that its fields use
// have been compared already, and a change to such a field speaks for its type.
func (w *walker) nested(path string, before, after protoreflect.MessageDescriptor) {
	unmatched := func(in, other protoreflect.MessageDescriptor) []protoreflect.Descriptor {
		used := typesUsedIn(in)
		return slices.DeleteFunc(typesIn(in), func(d protoreflect.Descriptor) bool {
			match := typeNamed(other, d.Name())
			return used[d] || match != nil && kindOf(match) == kindOf(d)
		})
	}
	added, removed := unmatched(after, before), unmatched(before, after)
	for _, old := range typesIn(before) {
		at := site{path: contract.JoinPath(path, string(old.Name())), pos: w.news.types[after].Pos, typ: w.olds.types[old]}
		now := typeNamed(after, old.Name())
		if slices.Contains(removed, old) {
			shape := shapeOf(old)
			i := slices.IndexFunc(added, func(d protoreflect.Descriptor) bool { return shapeOf(d) == shape })
			if i < 0 {
				w.report(at, compat.Change{Rule: compat.MessageRemoved, Old: string(old.Name()), Gone: at.typ.Pos}, " was removed")
				continue
			}
			now, added = added[i], slices.Delete(added, i, i+1)
			w.names(at, pair{old, now})
		}
		message, isMessage := old.(protoreflect.MessageDescriptor)
		if now == nil || kindOf(now) != kindOf(old) || isMapEntry(old) || isMapEntry(now) {
			continue
		}
		w.enqueue(at, pair{old, now})
		if w.drain(); isMessage {
			w.nested(at.path, message, now.(protoreflect.MessageDescriptor))
		}
	}
	for _, d := range added {
		at := site{path: contract.JoinPath(path, string(d.Name())), pos: w.news.types[d].Pos, typ: w.olds.types[before]}
		w.report(at, compat.Change{Rule: compat.DeclarationAdded, New: string(d.Name())}, " is a new %s", kindOf(d))
	}
}

func isMapEntry(d protoreflect.Descriptor) bool {
	message, ok := d.(protoreflect.MessageDescriptor)
	return ok && message.IsMapEntry()
}

// typesUsedIn has the types of a message's fields, and of its nested messages' fields.
func typesUsedIn(message protoreflect.MessageDescriptor) map[protoreflect.Descriptor]bool {
	used := map[protoreflect.Descriptor]bool{}
	for _, d := range append(slices.Collect(declarations(message)), message) {
		if holder, ok := d.(protoreflect.MessageDescriptor); ok {
			for field := range each(holder.Fields()) {
				if named := typeOf(field); named != nil && named != d {
					used[named] = true
				}
			}
		}
	}
	return used
}
