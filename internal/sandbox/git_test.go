package sandbox_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/google/go-github/v62/github"

	"github.com/contractbot/contractbot/internal/sandbox"
)

func (f *fixture) remote(fullName string) string {
	return f.sandbox.Credentials().GitHubURL + "/" + fullName + ".git"
}

// gitClient runs the real git in a new bare repository whose origin is the fixture's.
func (f *fixture) gitClient() func(args ...string) (string, error) {
	dir := f.TempDir()
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(f.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
		output, err := cmd.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, output)
		}
		return strings.TrimSpace(string(output)), err
	}
	must(run("init", "--bare"))
	credentials := "//x-access-token:" + must(f.transport.Token(f.Context())) + "@"
	must(run("remote", "add", "origin", strings.Replace(f.remote(f.repo.FullName()), "//", credentials, 1)))
	return run
}

func TestCloneNeedsTheInstallationsToken(t *testing.T) {
	f := setup(t)
	clone := func(fullName string, auth transport.AuthMethod) (*git.Repository, error) {
		return git.CloneContext(t.Context(), memory.NewStorage(), nil, &git.CloneOptions{URL: f.remote(fullName), Auth: auth, Depth: 1})
	}
	auth := &githttp.BasicAuth{Username: "x-access-token", Password: must(f.transport.Token(t.Context()))}
	equal(f, must(must(clone("harbor/checkout", auth)).Head()).Hash().String(), f.repo.Tip(main))

	_, err := clone("harbor/checkout", nil)
	f.is(err, transport.ErrAuthenticationRequired)
	_, err = clone(must(f.repo.Fork("visitor")).FullName(), auth)
	f.is(err, transport.ErrRepositoryNotFound)
}

func TestPartialFetchFromAFork(t *testing.T) {
	f := setup(t)
	change := sandbox.Commit{Write: sandbox.Files{"a.b": "new", "a/b": "nested"}, Symlink: sandbox.Files{"link": "a.b"}}
	p := must(f.repo.OpenPullRequest(sandbox.Proposal{Fork: must(f.repo.Fork("visitor")), Commits: []sandbox.Commit{change}}))
	run := f.gitClient()
	must(run("fetch", "--filter=blob:none", "origin", "refs/pull/1/head:refs/heads/pr"))
	equal(f, must(run("rev-parse", "pr")), p.Head())
	equal(f, strings.Count(must(run("rev-list", "--objects", "--missing=print", "pr")), "?"), 5)
	equal(f, must(run("show", "pr:a/b")), "nested") // fetches the blob by its id
	must(run("fsck", "--strict"))
}

// Git compresses a long request, or sends it in chunks once it outgrows its buffer.
func TestLongFetchRequests(t *testing.T) {
	f := setup(t)
	files, blobs := sandbox.Files{}, []string{}
	for i := range 1500 {
		content := fmt.Sprint(i)
		files[content], blobs = content, append(blobs, plumbing.ComputeHash(plumbing.BlobObject, []byte(content)).String())
	}
	must(f.repo.Commit(main, sandbox.Commit{Write: files}))
	for _, buffer := range []string{"1m", "65536"} {
		run := f.gitClient()
		must(run(append([]string{"-c", "http.postBuffer=" + buffer, "fetch", "--no-write-fetch-head", "origin"}, blobs...)...))
		equal(f, must(run("show", blobs[7])), "7")
	}
}

func TestRefusePartialFetch(t *testing.T) {
	f := setup(t)
	f.repo.RefusePartialFetch()
	old := f.repo.Tip(main)
	must(f.repo.Commit(main, write("a", "a")))
	run := f.gitClient()
	_, err := run("fetch", "origin", plumbing.ComputeHash(plumbing.BlobObject, []byte("a")).String())
	equal(f, strings.Contains(fmt.Sprint(err), "not our ref"), true)
	equal(f, strings.Contains(must(run("fetch", "--depth=1", "--filter=blob:none", "origin", old)), "filtering not recognized"), true)
}

func TestContentsAndRefs(t *testing.T) {
	f := setup(t)
	sha := must(f.repo.Commit(main, sandbox.Commit{Symlink: sandbox.Files{"inside": "docs/a b.md", "outside": "../elsewhere"}}))
	equal(f, []string{f.content("docs/a b.md"), f.content("inside")}, []string{"text\n", "text\n"})
	link, _, _, err := f.client.Repositories.GetContents(t.Context(), owner, name, "outside", nil)
	f.ok(err)
	equal(f, link.GetType(), "symlink")
	_, folder, _, err := f.client.Repositories.GetContents(t.Context(), owner, name, "", nil)
	f.ok(err)
	equal(f, len(folder), 4)
	_, _, response, _ := f.client.Repositories.GetContents(t.Context(), owner, name, "absent", nil)
	equal(f, response.StatusCode, http.StatusNotFound)

	f.ok(f.repo.SetBranch("release/1", main))
	equal(f, got(f.client.Git.GetRef(t.Context(), owner, name, "heads/release/1")).GetObject().GetSHA(), sha)
	equal(f, status(f.client.Git.GetRef(t.Context(), owner, name, "heads/release")), http.StatusNotFound)
	equal(f, len(got(f.client.Git.ListMatchingRefs(t.Context(), owner, name, &github.ReferenceListOptions{Ref: "heads/rel"}))), 1)
}

func TestCompare(t *testing.T) {
	f := setup(t)
	root := f.repo.Tip(main)
	for i := range 251 {
		must(f.repo.Commit("topic/long", write("counter", fmt.Sprint(i))))
	}
	tip := must(f.repo.Commit(main, write("b", "b")))

	whole := got(f.client.Repositories.CompareCommits(t.Context(), owner, name, main, "topic/long", nil))
	equal(f, []string{whole.GetStatus(), whole.BaseCommit.GetSHA(), whole.MergeBaseCommit.GetSHA()}, []string{"diverged", tip, root})
	equal(f, []int{whole.GetAheadBy(), whole.GetBehindBy(), len(whole.Commits), len(whole.Files)}, []int{251, 1, 250, 1})
	page := got(f.client.Repositories.CompareCommits(t.Context(), owner, name, root, "topic/long", &github.ListOptions{PerPage: 1}))
	equal(f, page.GetStatus(), "ahead")
	equal(f, page.Commits[0].Parents[0].GetSHA(), root)
}
