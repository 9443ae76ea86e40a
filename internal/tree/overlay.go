package tree

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// Overlay returns the files of both trees. Where both have a path, top's wins.
func Overlay(bottom, top *Tree) *Tree {
	both := draftOf(bottom)
	for path := range top.ids {
		both.copy(path, top)
	}
	return both.tree()
}

// router is content from several sources, read in one batch from each.
type router struct {
	sources []Blobs
	routes  map[ID]int // index into sources; an id not listed goes to the first
}

func newRouter(usual Blobs) *router {
	return &router{sources: []Blobs{usual}, routes: map[ID]int{}}
}

func (r *router) route(id ID, source Blobs) {
	i := slices.IndexFunc(r.sources, func(known Blobs) bool { return sameSource(known, source) })
	if i < 0 {
		i = len(r.sources)
		r.sources = append(r.sources, source)
	}
	r.routes[id] = i
}

// sameSource is ==, which would panic on a map such as Memory.
func sameSource(a, b Blobs) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	if x.Kind() == reflect.Map && y.Kind() == reflect.Map {
		return x.UnsafePointer() == y.UnsafePointer()
	}
	return x.Comparable() && a == b
}

func (r *router) Read(ids []ID, each func(ID, Blob)) error {
	batches := make([][]ID, len(r.sources))
	for _, id := range ids {
		i := r.routes[id]
		batches[i] = append(batches[i], id)
	}
	for i, batch := range batches {
		if len(batch) == 0 {
			continue
		}
		if err := r.sources[i].Read(batch, each); err != nil {
			return err
		}
	}
	return nil
}

// want notes files of a tree for readWanted, passing over absent ones.
func (r *router) want(t *Tree, paths ...string) {
	for _, path := range paths {
		if id, ok := t.ids[path]; ok {
			r.route(id, t.blobs)
		}
	}
}

func (r *router) readWanted() (map[ID]Blob, error) {
	content := make(map[ID]Blob, len(r.routes))
	var held Held
	var tooLarge error
	err := r.Read(slices.Collect(maps.Keys(r.routes)), func(id ID, blob Blob) {
		if tooLarge = held.Add(blob); tooLarge == nil {
			content[id] = blob
		}
	})
	return content, cmp.Or(tooLarge, err)
}

// draft is a tree being put together from others.
type draft struct {
	ids   map[string]ID
	blobs *router
}

func draftOf(t *Tree) draft {
	if len(t.ids) == 0 { // the clone of a nil map is nil
		return draft{map[string]ID{}, newRouter(t.blobs)}
	}
	return draft{maps.Clone(t.ids), newRouter(t.blobs)}
}

func (d draft) put(path string, id ID, source Blobs) {
	d.ids[path] = id
	d.blobs.route(id, source)
}

// copy makes a path as it is in another tree, which may be absent.
func (d draft) copy(path string, from *Tree) {
	if id, ok := from.ids[path]; ok {
		d.put(path, id, from.blobs)
	} else {
		delete(d.ids, path)
	}
}

func (d draft) tree() *Tree { return New(d.ids, d.blobs) }
