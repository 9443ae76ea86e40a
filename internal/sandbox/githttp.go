package sandbox

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi" //nolint:gosec // the flaw was fixed in Go 1.6.3
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

var (
	gitPath  = regexp.MustCompile(`^/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)$`)
	wantLine = regexp.MustCompile(`want ([0-9a-f]{40})`)
)

// RefusePartialFetch makes the repository turn down filters, and wants of
// anything but commits, as an old server or a proxy may.
func (r *Repository) RefusePartialFetch() {
	r.sandbox.mu.Lock()
	defer r.sandbox.mu.Unlock()
	r.wholeFetchesOnly = true
}

// serveGit answers git's smart HTTP protocol, for fetches only.
func (s *Sandbox) serveGit(r *http.Request, e Exchange) *reply {
	match := gitPath.FindStringSubmatch(e.Path)
	if match == nil {
		return plain(http.StatusNotFound, "Not Found")
	}
	name, endpoint := match[1], match[2]
	if endpoint != "/git-upload-pack" && e.Query.Get("service") != "git-upload-pack" {
		return plain(http.StatusForbidden, "Write access to repository not granted.")
	}
	body, err := inflate(r.Header, e.Request)
	if err != nil {
		return plain(http.StatusBadRequest, err.Error())
	}
	dir, refusal := s.prepareFetch(r, name, body)
	if refusal != nil {
		return refusal
	}

	// CGI has no chunked bodies, so the request is passed on with a length.
	r = r.Clone(r.Context())
	r.URL.Path = endpoint
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.Header.Del("Content-Encoding")
	backend := cgi.Handler{
		Path: s.git,
		Args: []string{"http-backend"},
		Dir:  dir,
		Env: append([]string{
			"GIT_PROJECT_ROOT=" + dir,
			"GIT_HTTP_EXPORT_ALL=1",
			"GIT_PROTOCOL=" + r.Header.Get("Git-Protocol"),
		}, gitEnvironment...),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	answer := &reply{http.StatusOK, http.Header{}, new(bytes.Buffer)}
	backend.ServeHTTP(answer, r)
	return answer
}

// prepareFetch takes the lock, authorises a fetch and brings the repository's
// folder up to date.
func (s *Sandbox) prepareFetch(r *http.Request, name string, body []byte) (dir string, refusal *reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo := s.repositories[strings.ToLower(name)]
	user, password, signedIn := r.BasicAuth()
	if signedIn || repo == nil || repo.visibility == Private {
		switch t := s.validToken(password); {
		case t == nil || user != "x-access-token":
			return "", plain(http.StatusUnauthorized, "Invalid username or token.").with("WWW-Authenticate", `Basic realm="GitHub"`)
		case !t.reaches(repo):
			return "", plain(http.StatusNotFound, "Repository not found.")
		case !t.allows(Contents, ReadAccess):
			return "", plain(http.StatusForbidden, "Write access to repository not granted.")
		}
	}
	if repo.wholeFetchesOnly {
		// Git's own check of reachability lets trees and blobs through.
		for _, want := range wantLine.FindAllSubmatch(body, -1) {
			if _, err := repo.objects.store.EncodedObject(plumbing.CommitObject, plumbing.NewHash(string(want[1]))); err != nil {
				line := "ERR upload-pack: not our ref " + string(want[1])
				return "", newReply(http.StatusOK, "application/x-git-upload-pack-result", fmt.Appendf(nil, "%04x%s", len(line)+4, line))
			}
		}
	}
	if err := repo.flush(); err != nil {
		return "", plain(http.StatusInternalServerError, err.Error())
	}
	return repo.dir, nil
}

// flush makes the repository's folder a bare repository in its present state.
func (r *Repository) flush() error {
	if err := r.objects.flush(); err != nil {
		return err
	}
	var refs strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.refs)) {
		fmt.Fprintf(&refs, "%s %s\n", r.refs[name].Hash, name)
	}
	const config = "[core]\nbare = true\n[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = %t\n"
	return errors.Join(
		os.MkdirAll(filepath.Join(r.dir, "refs"), 0o700),
		os.MkdirAll(filepath.Join(r.dir, "objects", "info"), 0o700),
		replaceFile(filepath.Join(r.dir, "objects", "info", "alternates"), filepath.Join(r.objects.dir, "objects")+"\n"),
		replaceFile(filepath.Join(r.dir, "HEAD"), "ref: "+branchPrefix+DefaultBranch+"\n"),
		replaceFile(filepath.Join(r.dir, "config"), fmt.Sprintf(config, !r.wholeFetchesOnly)),
		replaceFile(filepath.Join(r.dir, "packed-refs"), refs.String()),
	)
}

// replaceFile never shows half a file to a git that is already running.
func replaceFile(name, content string) error {
	if err := os.WriteFile(name+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}

func inflate(header http.Header, body []byte) ([]byte, error) {
	if header.Get("Content-Encoding") != "gzip" {
		return body, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

func plain(status int, message string) *reply {
	return newReply(status, "text/plain; charset=utf-8", []byte(message+"\n"))
}
