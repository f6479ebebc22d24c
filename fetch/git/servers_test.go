package git

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// fakeSSH puts a script named ssh on the PATH that runs the remote command here. It returns the log of its arguments.
func fakeSSH(t *testing.T, o fetchtest.Options) (log string) {
	t.Helper()
	log = filepath.Join(t.TempDir(), "log")
	script := fmt.Sprintf(`echo "$*" >>'%s'
for last; do :; done
%t && unset GIT_PROTOCOL
export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=uploadpack.allowFilter GIT_CONFIG_VALUE_0=%t
export GIT_CONFIG_KEY_1=uploadpack.allowAnySHA1InWant GIT_CONFIG_VALUE_1=%t
exec sh -c "git ${last#git-}"
`, log, o.V0, !o.NoFilter, !o.NoWantsByHash)
	useSSH(t, script)
	return log
}

func useSSH(t *testing.T, script string) {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(writeScript(t, "ssh", script))+":"+os.Getenv("PATH"))
	for _, name := range []string{"GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT"} {
		t.Setenv(name, "")
	}
}

func TestEveryKindOfServer(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	trunk := repo.Branch("trunk")
	repo.Git("symbolic-ref", "HEAD", "refs/heads/trunk")
	old := trunk.Commit(files{"p/v": "old", "other": "x"})
	for i := range 17 {
		trunk.Change(files{"other": fmt.Sprint(i)})
	}
	repo.Tag("v1", trunk.Change(files{"p/v": "tagged"}))
	trunk.Change(files{"p/v": "head"})
	side := repo.Branch("feature/x")
	aside := side.Commit(files{"p/v": "aside"})
	side.Change(files{"p/v": "feature"})
	gone := repo.Branch("gone").Commit(files{"p/v": "gone"})
	repo.Git("update-ref", "-d", "refs/heads/gone")
	root := filepath.Dir(filepath.Dir(repo.Dir))

	for kind, o := range map[string]fetchtest.Options{
		"v2":                   {},
		"v2 without filters":   {NoFilter: true, HTTP1: true},
		"v0":                   {V0: true},
		"v0 with filters only": {V0: true, NoWantsByHash: true},
		"stock v0":             {V0: true, NoFilter: true, NoWantsByHash: true, HTTP1: true},
	} {
		o.Root = root
		for transport, start := range map[string]func(*testing.T) string{
			"https": func(t *testing.T) string { serve(t, o); return "acme/tools" },
			"git's HTTP": func(t *testing.T) string {
				server, _ := serve(t, o)
				appendConfig(t, server, viaGit)
				return "acme/tools"
			},
			"pipes": func(t *testing.T) string { fakeSSH(t, o); return "git@forge:" + repo.Dir },
			"sshd": func(t *testing.T) string {
				sshd := fetchtest.New(t, o).SSHD(t)
				sshd.Setenv(t)
				return sshd.URL(repo)
			},
		} {
			t.Run(kind+" over "+transport, func(t *testing.T) {
				url := start(t)
				c := newClient(t)
				// The pinned commit comes first, so that nothing is known yet of the server.
				for _, want := range [][2]string{{old, "old"}, {"", "head"}, {"v1", "tagged"}, {"feature/x", "feature"}, {aside, "aside"}} {
					wantFetched(t, open(t, c, url+"#"+want[0]), "p/v", want[1])
				}
				if err := openError(t.Context(), t, c, url+"#"+gone); o.NoWantsByHash {
					wantError(t, err, ErrNoRef, gone, "deleted")
				} else {
					must(t, err)
				}
				wantError(t, openError(t.Context(), t, c, url+"#v9"), ErrNoRef, `"v9"`, "latest tag is v1", "trunk")
				wantError(t, openError(t.Context(), t, c, url+"#"+strings.Repeat("1", 40)), ErrNoRef)
				wantError(t, openError(t.Context(), t, c, url+"-absent"), ErrNotRepository, "-absent")
			})
		}
	}
}

func TestV2ServerThatSendsOnlyTips(t *testing.T) {
	var tip atomic.Value
	_, repo := serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		request, _ := io.ReadAll(r.Body)
		if bytes.Contains(request, []byte("want ")) && !bytes.Contains(request, fmt.Append(nil, "want ", tip.Load())) {
			_, _ = w.Write(appendPacket(nil, "ERR want not valid"))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(request))
		git.ServeHTTP(w, r)
	}})
	pinned := repo.Commit(files{"a": "pinned"})
	tip.Store(repo.Commit(files{"a": "later"}))
	wantFetched(t, open(t, newClient(t), "acme/tools#"+pinned), "a", "pinned")
}

func TestResolveSeesEachNewCommit(t *testing.T) {
	for _, o := range []fetchtest.Options{{}, {V0: true}} {
		_, repo := serve(t, o)
		fakeSSH(t, o)
		c := newClient(t)
		for i := range 2 {
			want := repo.Commit(files{"a": fmt.Sprint(i)})
			repo.Tag("moving", want)
			for _, text := range []string{"acme/tools", "acme/tools#moving", "forge:" + repo.Dir} {
				if got, err := c.Resolve(t.Context(), location(text)); got != want {
					t.Errorf("%+v: %s is at %s (%v), want %s", o, text, got, err, want)
				}
			}
		}
	}
}

func TestRefsAsPeopleGiveThem(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	c := newClient(t)
	wantError(t, openError(t.Context(), t, c, "acme/tools"), ErrNoRef, "empty")

	commit := repo.Branch("feature/x").Commit(files{"plugins/pg/a": "a"})
	repo.Tag("v9", commit)
	repo.Tag("v10", commit)
	wantError(t, openError(t.Context(), t, c, "acme/tools"), ErrNoRef, "no default branch", "feature/x", "latest tag is v10")
	wantError(t, openError(t.Context(), t, c, "acme/tools#"+commit[:8]), ErrNoRef, "40 digits")

	for _, ref := range []string{repo.Git("rev-parse", "v9"), "refs/tags/v9", strings.ToUpper(commit)} {
		if got := open(t, c, "acme/tools#"+ref).Commit(); got != commit {
			t.Errorf("%s opened %s, want %s", ref, got, commit)
		}
	}
	if tags, err := c.Tags(t.Context(), location("acme/tools"), "v1"); !slices.Equal(tags, []string{"v10"}) {
		t.Errorf("the tags that start with v1 are %q (%v)", tags, err)
	}
	pasted := openAt(t, c, Location{URL: repo.URL, Ref: "feature", Path: "x/plugins/pg"}, false).Location()
	if pasted.Ref != "feature/x" || pasted.Path != "plugins/pg" {
		t.Errorf("the pasted URL became %#v", pasted)
	}
}

func TestSHA256IsRefusedByName(t *testing.T) {
	for _, o := range []fetchtest.Options{{}, {V0: true}} {
		_, repo := serve(t, o)
		fakeSSH(t, o)
		must(t, os.RemoveAll(repo.Dir))
		repo.Git("init", "--quiet", "--bare", "--object-format=sha256", "--initial-branch=main")
		repo.Commit(files{"a": "a"})
		for _, text := range []string{"acme/tools", "forge:" + repo.Dir} {
			wantError(t, openError(t.Context(), t, newClient(t), text), nil, "SHA-256", "clone it")
		}
	}
}

func TestWebPageIsNotARepository(t *testing.T) {
	serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, "<html>Welcome</html>")
	}})
	wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrNotRepository, "acme/tools", "git clone")
}

func TestPublicHTTPSNeedsNoGit(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	t.Setenv("PATH", t.TempDir())
	wantFetched(t, open(t, newClient(t), repo.URL), "a", "a")
	wantError(t, openError(t.Context(), t, newClient(t), "forge:r"), nil, "ssh", "install it")
}

func TestHTTP1KeepsItsConnection(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{HTTP1: true})
	repo.Commit(files{"a": noise(1, 100_000)})
	c := newClient(t)
	wantFetched(t, open(t, c, "acme/tools"), "a", noise(1, 100_000))
	open(t, c, "acme/tools")
	if server.Connections() != 1 {
		t.Errorf("used %d connections", server.Connections())
	}
}

func TestRepositoriesInParallelShareOneConnection(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	var sources []Location
	for i := range 5 {
		repo := server.Repo(t, fmt.Sprint("acme/r", i))
		repo.Commit(files{"a": "a"})
		sources = append(sources, location(repo.Name))
	}
	c := newClient(t)
	var group errgroup.Group
	for _, src := range sources {
		group.Go(func() error {
			_, err := c.Resolve(t.Context(), src)
			return err
		})
	}
	must(t, group.Wait())
	if server.Connections() != 1 {
		t.Errorf("used %d connections", server.Connections())
	}
}
