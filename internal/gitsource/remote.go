package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/contractbot/contractbot/internal/tree"
)

// blobsPerRequest keeps a request near 250 kB, well under what servers buffer.
const blobsPerRequest = 5000

// Remote is a repository on a server that speaks git over HTTP.
type Remote struct {
	URL    string
	Token  func(context.Context) (string, error) // called once a Fetch; nil for none
	Client *http.Client                          // nil for the default
}

// Fetch returns the kept files of commits, given as full ids, in their order.
// Content is fetched when it is read, under ctx, and at most once. The trees
// are safe for concurrent use.
func (r Remote) Fetch(ctx context.Context, keep func(path string) bool, commits ...string) ([]*tree.Tree, error) {
	return r.fetch(ctx, defaultLimits, keep, commits)
}

func (r Remote) fetch(ctx context.Context, limits limits, keep func(string) bool, commits []string) ([]*tree.Tree, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	s := &remoteStore{ctx: ctx, blobs: map[tree.ID]tree.Blob{}}
	for _, commit := range commits {
		id, err := parseID(commit)
		if err != nil {
			return nil, err
		}
		s.commits = append(s.commits, id)
	}
	s.server = uploadPack{url: strings.TrimSuffix(r.URL, "/"), client: *cmp.Or(r.Client, http.DefaultClient), limits: limits}
	// A redirect would turn the POST into a GET, and could carry the token away.
	s.server.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if r.Token != nil {
		var err error
		if s.server.token, err = r.Token(ctx); err != nil {
			return nil, fmt.Errorf("getting a token for git: %w", err)
		}
	}
	trees, err := s.fetchTrees(keep)
	if err != nil {
		return nil, fmt.Errorf("fetching commits: %w", err)
	}
	return trees, nil
}

// remoteStore is the content of one Fetch.
type remoteStore struct {
	ctx     context.Context
	server  uploadPack
	commits []tree.ID
	kept    []map[string]tree.ID // the files of each commit

	mu    sync.Mutex // held while fetching, so that no blob is asked for twice
	blobs map[tree.ID]tree.Blob
	held  int
}

func (s *remoteStore) fetchTrees(keep func(string) bool) ([]*tree.Tree, error) {
	pack, err := s.fetchAll(packRequest{wants: s.commits, depth: 1, blobless: true})
	if errors.Is(err, errRefused) {
		pack, err = s.fetchOrdinary()
	}
	if err != nil {
		return nil, err
	}
	defer pack.discard()

	walker := newWalker(pack, keep)
	var trees []*tree.Tree
	for _, commit := range s.commits {
		files, err := walker.files(commit)
		if err != nil {
			return nil, err
		}
		s.kept = append(s.kept, files)
		trees = append(trees, tree.New(files, s))
	}
	return trees, s.takeKept(pack)
}

// Read implements tree.Blobs.
func (s *remoteStore) Read(ids []tree.ID, each func(tree.ID, tree.Blob)) error {
	blobs, err := s.load(ids)
	if err != nil {
		return fmt.Errorf("fetching files: %w", err)
	}
	for i, id := range ids {
		each(id, blobs[i])
	}
	return nil
}

func (s *remoteStore) load(ids []tree.ID) ([]tree.Blob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.fetchBlobs(slices.DeleteFunc(slices.Clone(ids), s.has))
	if errors.Is(err, errRefused) {
		var pack *download
		if pack, err = s.fetchOrdinary(); err == nil {
			defer pack.discard()
			err = s.takeKept(pack)
		}
	}
	if err != nil {
		return nil, err
	}
	blobs := make([]tree.Blob, len(ids))
	for i, id := range ids {
		if !s.has(id) {
			return nil, fmt.Errorf("%w %s", ErrMissingObject, id)
		}
		blobs[i] = s.blobs[id]
	}
	return blobs, nil
}

func (s *remoteStore) has(id tree.ID) bool {
	_, ok := s.blobs[id]
	return ok
}

func (s *remoteStore) fetchBlobs(ids []tree.ID) error {
	for batch := range slices.Chunk(ids, blobsPerRequest) {
		pack, err := s.fetchAll(packRequest{wants: batch})
		if err != nil {
			return err
		}
		err = s.take(pack, batch)
		pack.discard()
		if err != nil {
			return err
		}
	}
	return nil
}

// fetchAll counts a pack that lacks something wanted as a refusal.
func (s *remoteStore) fetchAll(request packRequest) (*download, error) {
	pack, err := s.server.fetch(s.ctx, request)
	if err != nil {
		return nil, err
	}
	if id, lacks := pack.lacks(request.wants); lacks {
		pack.discard()
		return nil, fmt.Errorf("%w: it left out %s", errRefused, id)
	}
	return pack, nil
}

// fetchOrdinary fetches the commits with all their files, asking only for
// what the server says that it can do.
func (s *remoteStore) fetchOrdinary() (*download, error) {
	refs, err := s.server.advertisement(s.ctx)
	if err != nil {
		return nil, err
	}
	// git serves any reachable commit over HTTP, whether it says so or not.
	pack, err := s.fetchAll(packRequest{wants: s.commits, depth: 1, offered: refs.Capabilities})
	if !errors.Is(err, errRefused) {
		return pack, err
	}
	tips, allAdvertised := tipsAbove(s.commits, refs)
	switch {
	case allAdvertised:
		return nil, err
	case len(tips) == 0 || refs.Capabilities.Supports(capability.AllowReachableSHA1InWant):
		return nil, fmt.Errorf("%w: %w", ErrNoCommit, err)
	}
	return s.fetchBelow(tips, refs.Capabilities)
}

// fetchBelow looks for the commits in the history of tips, for a server that
// serves nothing but its refs. A merge base is seldom far down.
func (s *remoteStore) fetchBelow(tips []tree.ID, offered *capability.List) (*download, error) {
	var absent tree.ID
	for _, depth := range []int{64, 0} {
		pack, err := s.fetchAll(packRequest{wants: tips, depth: depth, offered: offered})
		if err != nil {
			return nil, err
		}
		var lacks bool
		if absent, lacks = pack.lacks(s.commits); !lacks {
			return pack, nil
		}
		pack.discard()
	}
	return nil, fmt.Errorf("%w: %s", ErrNoCommit, absent)
}

// tipsAbove returns the refs likely to lead to commits: those that point at
// one, and the branches. It also reports whether every commit has a ref.
func tipsAbove(commits []tree.ID, refs *packp.AdvRefs) (tips []tree.ID, all bool) {
	for name, hash := range refs.References {
		if id := tree.ID(hash); strings.HasPrefix(name, "refs/heads/") || slices.Contains(commits, id) {
			tips = append(tips, id)
		}
	}
	return tips, !slices.ContainsFunc(commits, func(id tree.ID) bool { return !slices.Contains(tips, id) })
}

// takeKept copies out of a pack whatever it has of the trees' files.
func (s *remoteStore) takeKept(pack *download) error {
	var ids []tree.ID
	for _, files := range s.kept {
		for _, id := range files {
			if _, ok := pack.offsets[id]; ok {
				ids = append(ids, id)
			}
		}
	}
	return s.take(pack, ids)
}

func (s *remoteStore) take(pack *download, ids []tree.ID) error {
	slices.SortFunc(ids, func(a, b tree.ID) int { return cmp.Compare(pack.offsets[a], pack.offsets[b]) })
	for _, id := range ids {
		if s.has(id) {
			continue
		}
		o, err := pack.object(id)
		if err != nil {
			return err
		}
		if limit := s.server.limits.held; s.held+len(o.Data) > limit {
			return fmt.Errorf("%w: the files to read come to more than %d MiB", tree.ErrTooLarge, limit>>20)
		}
		s.blobs[id] = o.Blob
		s.held += len(o.Data)
	}
	return nil
}
