package sandbox

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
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

	return s.uploadPack(r, dir, endpoint == "/info/refs", body)
}

// uploadPack does the little that `git http-backend` would, which saves a process.
func (s *Sandbox) uploadPack(r *http.Request, dir string, advertise bool, body []byte) *reply {
	const contentType = "application/x-git-upload-pack-"
	protocol := r.Header.Get("Git-Protocol")
	args := []string{"upload-pack", "--stateless-rpc", "--strict", dir}
	answer := newReply(http.StatusOK, contentType+"result", nil)
	switch {
	case advertise != (r.Method == http.MethodGet), !advertise && r.Method != http.MethodPost:
		return plain(http.StatusMethodNotAllowed, "Method Not Allowed")
	case advertise:
		args, answer = slices.Insert(args, 1, "--advertise-refs"), newReply(http.StatusOK, contentType+"advertisement", nil)
		if !strings.Contains(protocol, "version=2") {
			answer.body.WriteString("001e# service=git-upload-pack\n0000")
		}
	case r.Header.Get("Content-Type") != contentType+"request":
		return plain(http.StatusUnsupportedMediaType, "Unsupported Media Type")
	}
	cmd := exec.CommandContext(r.Context(), s.git, args...) //nolint:gosec // the git on the PATH
	cmd.Env = append([]string{"GIT_PROTOCOL=" + protocol}, gitEnvironment...)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(body), answer.body
	s.packing <- struct{}{}
	defer func() { <-s.packing }()
	// When git refuses, what it has written is the answer.
	if err := cmd.Run(); err != nil && cmd.ProcessState == nil {
		return plain(http.StatusInternalServerError, err.Error())
	}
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
	for _, want := range wantLine.FindAllSubmatch(body, -1) {
		if repo.denies(plumbing.NewHash(string(want[1]))) {
			line := "ERR upload-pack: not our ref " + string(want[1])
			return "", newReply(http.StatusOK, "application/x-git-upload-pack-result", fmt.Appendf(nil, "%04x%s", len(line)+4, line))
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
	const config = "[core]\nbare = true\n[pack]\nthreads = 1\n[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = %t\n"
	return errors.Join(
		os.MkdirAll(filepath.Join(r.dir, "refs"), 0o700),
		os.MkdirAll(filepath.Join(r.dir, "objects", "info"), 0o700),
		r.replaceFile("objects/info/alternates", filepath.Join(r.objects.dir, "objects")+"\n"),
		r.replaceFile("HEAD", "ref: "+branchPrefix+DefaultBranch+"\n"),
		r.replaceFile("config", fmt.Sprintf(config, !r.wholeFetchesOnly)),
		r.replaceFile("packed-refs", refs.String()),
	)
}

// replaceFile never shows half a file to a git that is already running.
func (r *Repository) replaceFile(name, content string) error {
	name = filepath.Join(r.dir, name)
	if r.objects.written[name] == content {
		return nil
	}
	err := os.WriteFile(name+".new", []byte(content), 0o600)
	if err == nil {
		err = os.Rename(name+".new", name)
	}
	if err == nil {
		r.objects.written[name] = content
	}
	return err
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
