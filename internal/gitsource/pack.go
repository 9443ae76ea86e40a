package gitsource

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/contractbot/contractbot/internal/tree"
)

const (
	// maxDeltaChain is the deepest that git will pack.
	maxDeltaChain = 4095
	// baseCacheSize is small because packs store a base next to its deltas.
	baseCacheSize = 8 << 20
	// baseOverhead is roughly what remembering an object costs, beside its data.
	baseOverhead = 128
)

// pack is a packfile and the way to find an object in it.
type pack struct {
	file io.ReaderAt
	find func(id tree.ID) (offset int64, found bool, err error)
}

// place is where a packed object starts.
type place struct {
	pack   *pack
	offset int64
}

// packReader inflates packed objects. It is not safe for concurrent use.
type packReader struct {
	maxWhole int64 // the largest object to hold whole, as applying a delta must
	budget   int64 // the bytes that may still be inflated

	current *pack
	scanner *packfile.Scanner
	bases   map[place]object
	held    int
}

func newPackReader(maxWhole, budget int64) *packReader {
	return &packReader{maxWhole: maxWhole, budget: budget, bases: map[place]object{}}
}

// read returns an object, cut at tree.MaxFileSize.
func (r *packReader) read(at place) (object, error) {
	o, err := r.resolve(at, tree.MaxFileSize, 0)
	if len(o.Data) > tree.MaxFileSize {
		o.Blob = tree.Blob{Data: slices.Clone(o.Data[:tree.MaxFileSize]), Truncated: true}
	}
	return o, err
}

// resolve returns an object. One that is not a delta is inflated only up to limit.
func (r *packReader) resolve(at place, limit int64, depth int) (object, error) {
	if o, ok := r.bases[at]; ok {
		return o, nil
	}
	header, err := r.seek(at)
	if err != nil {
		return object{}, err
	}
	if header.Type.IsDelta() {
		limit = r.maxWhole
	}
	o := object{kind: header.Type}
	o.Truncated = header.Length > limit
	if o.Truncated && limit == r.maxWhole {
		return object{}, r.tooLarge()
	}
	if o.Data, err = r.inflate(min(header.Length, limit)); err != nil {
		return object{}, err
	}
	if header.Type.IsDelta() {
		if o, err = r.patch(at.pack, header, o.Data, depth); err != nil {
			return object{}, err
		}
	}
	r.remember(at, o)
	return o, nil
}

func (r *packReader) seek(at place) (*packfile.ObjectHeader, error) {
	if r.current != at.pack {
		r.current = at.pack
		r.scanner = packfile.NewScanner(io.NewSectionReader(at.pack.file, 0, math.MaxInt64))
	}
	return r.scanner.SeekObjectHeader(at.offset)
}

func (r *packReader) inflate(size int64) ([]byte, error) {
	if err := r.spend(size); err != nil {
		return nil, err
	}
	content, err := r.scanner.ReadObject()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(content, data)
	return data, err
}

func (r *packReader) patch(in *pack, header *packfile.ObjectHeader, delta []byte, depth int) (object, error) {
	if depth > maxDeltaChain {
		return object{}, errors.New("a chain of deltas in the pack does not end")
	}
	offset := header.OffsetReference
	if header.Type == plumbing.REFDeltaObject {
		var found bool
		var err error
		if offset, found, err = in.find(tree.ID(header.Reference)); err != nil {
			return object{}, err
		} else if !found {
			return object{}, fmt.Errorf("%w %s", ErrMissingObject, header.Reference)
		}
	}
	// A delta starts with the sizes of its base and its result.
	_, skip := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(skip, 0):])
	if size > math.MaxInt32 || int64(size) > r.maxWhole {
		return object{}, r.tooLarge()
	}
	if err := r.spend(int64(size)); err != nil {
		return object{}, err
	}
	o, err := r.resolve(place{in, offset}, r.maxWhole, depth+1)
	if err != nil {
		return object{}, err
	}
	o.Data, err = packfile.PatchDelta(o.Data, delta)
	return o, err
}

func (r *packReader) remember(at place, o object) {
	cost := len(o.Data) + baseOverhead
	if o.Truncated || cost > baseCacheSize {
		return
	}
	if r.held += cost; r.held > baseCacheSize {
		clear(r.bases)
		r.held = cost
	}
	r.bases[at] = o
}

func (r *packReader) spend(size int64) error {
	if size < 0 || size > r.budget {
		return fmt.Errorf("%w: the pack inflates to more than is allowed", tree.ErrTooLarge)
	}
	r.budget -= size
	return nil
}

func (r *packReader) tooLarge() error {
	return fmt.Errorf("%w: a file stored as a delta is over %d MiB", tree.ErrTooLarge, r.maxWhole>>20)
}
