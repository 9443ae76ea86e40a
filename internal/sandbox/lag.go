package sandbox

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// LagHeads makes git deny each new head of a pull request to so many fetches,
// though its webhook has gone out. Zero ends that, for the heads that lag now too.
func (r *Repository) LagHeads(fetches int) {
	r.sandbox.mu.Lock()
	defer r.sandbox.mu.Unlock()
	r.lag, r.lagging = fetches, map[plumbing.Hash]int{}
}

// serveLaggingGit is serveGit, but for the commits that it doesn't have yet.
func (s *Sandbox) serveLaggingGit(r *http.Request, e Exchange) *reply {
	body, _ := inflate(r.Header, e.Request) // serveGit refuses what can't be read
	if commit, ok := s.laggingWant(gitPath.FindStringSubmatch(e.Path)[1], body); ok {
		line := "ERR upload-pack: not our ref " + commit.String()
		return newReply(http.StatusOK, "application/x-git-upload-pack-result", fmt.Appendf(nil, "%04x%s", len(line)+4, line))
	}
	return s.serveGit(r, e)
}

// laggingWant takes the lock.
func (s *Sandbox) laggingWant(name string, body []byte) (plumbing.Hash, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if repo := s.repositories[strings.ToLower(name)]; repo != nil && repo.lag > 0 {
		for _, want := range wantLine.FindAllSubmatch(body, -1) {
			if commit := plumbing.NewHash(string(want[1])); repo.lagging[commit] > 0 {
				repo.lagging[commit]--
				return commit, true
			}
		}
	}
	return plumbing.ZeroHash, false
}
