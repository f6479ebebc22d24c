package e2e

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// gitPlugin returns the files of a plugin that is a whole repository.
func gitPlugin() fetchtest.Files {
	return fetchtest.Files{
		".claude-plugin/plugin.json": `{"name": "notes"}`,
		"skills/take/SKILL.md":       "---\nname: take\ndescription: Takes notes.\n---\nWrite it down.\n",
	}
}

func gitUser(t *testing.T, o fetchtest.Options) (*harness.User, *fetchtest.Server, *fetchtest.Repo) {
	t.Helper()
	u := harness.NewUser(t)
	server := fetchtest.New(t, o)
	u.Setenv(server.Env()...)
	repo := server.Repo(t, "acme/notes")
	repo.Commit(gitPlugin())
	return u, server, repo
}

func TestInstallThroughSSHDByAnAlias(t *testing.T) {
	u, server, repo := gitUser(t, fetchtest.Options{})
	sshd := server.SSHD(t)
	u.Setenv(sshd.Env()...)
	u.OK("install", "--yes", sshd.URL(repo))
	harness.Contains(t, u.OK("skills"), "plugin:notes:take")
	if sshd.Logins() != 1 {
		t.Errorf("logged in %d times", sshd.Logins())
	}
}

func TestInstallThroughACredentialHelper(t *testing.T) {
	u, server, _ := gitUser(t, fetchtest.Options{User: "acme", Password: "s3cret"})
	u.Fails(4, "credential helper", "install", "--yes", "acme/notes")

	harness.WriteFiles(t, u.Home, map[string]string{".git-credentials": strings.Replace(server.URL, "//", "//acme:s3cret@", 1) + "\n"})
	u.Setenv("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=store")
	u.OK("install", "--yes", "acme/notes")
	harness.Contains(t, u.OK("skills"), "plugin:notes:take")
	if found, _ := exec.Command("grep", "-rl", "s3cret", u.Store).Output(); len(found) > 0 {
		t.Errorf("the password is in %s", found)
	}
}

// gitCarries is a harmless setting that sends every request through the user's git.
var gitCarries = []string{"GIT_HTTP_USER_AGENT=git/test"}

func TestInstallFromGitea(t *testing.T) {
	gitea := fetchtest.StartGitea(t)
	repo := fetchtest.New(t, fetchtest.Options{}).Repo(t, "acme/notes")
	nested := fetchtest.Files{}
	for name, content := range gitPlugin() {
		nested["plugins/notes/"+name] = content
	}
	repo.Tag("v1", repo.Commit(nested))
	repo.Commit(gitPlugin())
	public := gitea.Push("public", false, repo)
	private := gitea.Push("private", true, repo)

	for name, env := range map[string][]string{"plain": nil, "through git": gitCarries} {
		t.Run(name, func(t *testing.T) {
			newUser := func() *harness.User {
				u := harness.NewUser(t)
				u.Setenv(env...)
				return u
			}
			for _, url := range []string{public, public + "/src/tag/v1/plugins/notes"} {
				u := newUser()
				u.OK("install", "--yes", url)
				harness.Contains(t, u.OK("skills"), "plugin:notes:take")
			}
			u := newUser()
			u.Fails(4, "credential helper", "install", "--yes", private)
			login := "//" + fetchtest.GiteaUser + ":" + fetchtest.GiteaPassword + "@"
			harness.WriteFiles(t, u.Home, map[string]string{
				".git-credentials": strings.Replace(gitea.URL, "//", login, 1) + "\n",
				".gitconfig":       "[credential]\nhelper = store\n",
			})
			u.OK("install", "--yes", strings.Replace(private, "//", "//"+fetchtest.GiteaUser+"@", 1))
			harness.Contains(t, u.OK("skills"), "plugin:notes:take")
			harness.Contains(t, u.OK("update", "--yes", "notes"), "up to date")
		})
	}
}

func TestGitAsksForThePasswordOnceOnATerminal(t *testing.T) {
	for password, code := range map[string]int{"s3cret": 0, "wr0ng": 4} {
		u, _, repo := gitUser(t, fetchtest.Options{User: "acme", Password: "s3cret"})
		u.Setenv(gitCarries...)
		term := u.Terminal("install", "--yes", strings.Replace(repo.URL, "//", "//acme@", 1))
		term.See("Password for")
		term.WaitUntilHidden()
		term.Press(password + "\r")
		term.Exits(code)
	}
}

func TestGitNeverPromptsOverTheTUI(t *testing.T) {
	s := newShop(t, fetchtest.Options{User: "acme", Password: "s3cret"})
	s.Setenv(gitCarries...)
	term := s.Terminal()
	term.See("Welcome")
	term.Press("+acme/shop\r")
	term.See("needs auth", "s log in")
	term.Press("s")
	harness.WaitFor(t, "git's prompt", func() bool { return strings.HasSuffix(term.Raw.String(), "': ") })
	term.Press("acme\r")
	harness.WaitFor(t, "git's second prompt", func() bool { return strings.Contains(term.Raw.String(), "Password for") })
	term.WaitUntilHidden()
	term.Press("s3cret\r")
	term.See("Added shop", "Keeps notes")
	term.Quits()
}

func TestPrivateURLUnderGitsOwnAuthorityNeedsALogin(t *testing.T) {
	u, _, repo := gitUser(t, fetchtest.Options{User: "acme", Password: "s3cret"})
	u.Setenv("SSL_CERT_FILE=")
	u.Fails(4, "credential helper", "install", "--yes", strings.TrimSuffix(repo.URL, ".git"))
}

func TestPasswordInAURLIsNeverEchoed(t *testing.T) {
	u := harness.NewUser(t)
	for _, url := range []string{"https://dev:SECRET@localhost/r.git", "https://dev:SECRET@localhost/r", "https://dev:SECRET#1@localhost/r.git"} {
		for _, args := range [][]string{{"install", "--yes", url}, {"install", "--json", "--yes", url}, {"info", url}, {"marketplace", "add", url}} {
			if r := u.Run(args...); r.Code == 0 || strings.Contains(r.Stdout+r.Stderr, "SECRET") {
				t.Error(r)
			}
		}
	}
	if found, _ := exec.Command("grep", "-rl", "SECRET", u.Store).Output(); len(found) > 0 {
		t.Errorf("the password is in %s", found)
	}
}

func TestInstallGoesOnAfterAMarketplaceIsForcePushed(t *testing.T) {
	u, server, _ := gitUser(t, fetchtest.Options{})
	market := server.Repo(t, "acme/market")
	withSkill := func(name string) fetchtest.Files {
		return fetchtest.Files{
			".claude-plugin/marketplace.json":    `{"name": "market", "owner": {"name": "Acme"}, "plugins": [{"name": "notes", "source": "./notes"}]}`,
			"notes/skills/" + name + "/SKILL.md": harness.Skill(name),
		}
	}
	market.Commit(withSkill("before"))
	u.OK("marketplace", "add", "acme/market")
	market.Git("update-ref", "-d", "refs/heads/main")
	market.Commit(withSkill("after"))
	market.Git("gc", "--quiet", "--prune=now")
	u.OK("install", "--yes", "notes@market")
	harness.Contains(t, u.OK("skills"), "plugin:notes:after")
}

func TestDownloadThatWasKilledIsClearedByTheNext(t *testing.T) {
	var stalled atomic.Bool
	u, _, repo := gitUser(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		if answer.Body.Len() > 1<<20 && !stalled.Swap(true) {
			_, _ = io.CopyN(w, answer.Body, 1<<19)
			<-r.Context().Done()
		}
		_, _ = answer.Body.WriteTo(w)
	}})
	large, _ := io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), 1<<20))
	repo.Change(fetchtest.Files{"large": string(large)})
	partial := func() bool {
		found, _ := filepath.Glob(filepath.Join(u.Store, "cache", "objects", "tmp-*"))
		for _, file := range found {
			if info, err := os.Stat(file); err == nil && info.Size() > 0 {
				return true
			}
		}
		return false
	}
	p := u.Start("install", "--yes", "acme/notes")
	harness.WaitFor(t, "part of the download", partial)
	p.Signal(syscall.SIGKILL)
	p.Wait()
	u.OK("install", "--yes", "acme/notes")
	if partial() {
		t.Error("the killed download is still there")
	}
}

func TestHugeRepositoryInstallsInLittleMemory(t *testing.T) {
	harness.OptIn(t, "PLUGRACK_TEST_SLOW")
	if runtime.GOOS != "linux" {
		t.Skip("reads the peak memory from /proc")
	}
	u, _, repo := gitUser(t, fetchtest.Options{})
	random := rand.NewChaCha8([32]byte{})
	script := []io.Reader{strings.NewReader("commit refs/heads/main\ncommitter Acme <git@acme.example> 1 +0000\ndata 0\nfrom refs/heads/main^0\n")}
	for i, size := range append(slices.Repeat([]int64{1e6}, 250), 250e6) {
		script = append(script, strings.NewReader(fmt.Sprintf("M 100644 inline data/%d\ndata %d\n", i, size)), io.LimitReader(random, size))
	}
	repo.Pipe(io.MultiReader(script...), "-c", "pack.compression=0", "fast-import", "--quiet", "--big-file-threshold=512k")

	// The figure that wait gives would start at this test's own.
	p := u.Start("install", "--yes", "acme/notes")
	peakKB := 0
	for running := true; running; {
		running = !harness.Eventually(func() bool {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid))
			_, figure, alive := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(figure, &peakKB)
			return !alive
		})
	}
	if r := p.Wait(); r.Code != 0 {
		t.Fatal(r)
	}
	t.Logf("peak memory: %d kB", peakKB)
	if peakKB == 0 || peakKB*1024 > 100e6 {
		t.Error("want under 100 MB")
	}
	if info, err := os.Stat(filepath.Join(u.Store, "plugins", "notes", "data", "250")); err != nil || info.Size() != 250e6 {
		t.Errorf("the largest file is %v (%v)", info, err)
	}
}

// The terminal sends ctrl+c to git and to plugrack alike, and either may be the first to act on it.
func TestCtrlCAtAPromptIsNoFailedLoginWhenGitDiesFirst(t *testing.T) {
	t.Parallel()
	const interruptGitFirst = `#!/bin/sh
[ "$GIT_TERMINAL_PROMPT" = 0 ] && exit 1
exec >/dev/null 2>&1
kill -INT $PPID
sleep 0.2 # as long as a busy machine may keep the signal from plugrack
kill -INT $PLUGRACK_PID
`
	for name, env := range map[string][]string{"git credential": nil, "git's transport": gitCarries} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, _, _ := gitUser(t, fetchtest.Options{User: "acme", Password: "s3cret"})
			askpass := filepath.Join(u.Bin, "askpass")
			if err := os.WriteFile(askpass, []byte(interruptGitFirst), 0o700); err != nil {
				t.Fatal(err)
			}
			u.Setenv(append(slices.Clone(env), "GIT_ASKPASS="+askpass)...)
			cmd := u.Program("sh", "-c", `PLUGRACK_PID=$$ exec "$0" install --yes acme/notes`, harness.Binary(t))
			harness.StartTerminal(t, cmd, 80, 24).Exits(130)
		})
	}
}
