package fetchtest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/process"
)

// The one account of a Gitea.
const (
	GiteaUser     = "acme"
	GiteaPassword = "s3cret-of-acme"
)

const giteaConfig = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
`

// Gitea is a real forge on loopback.
type Gitea struct {
	URL string // http://127.0.0.1:PORT

	program, dir string
	tb           testing.TB
}

// StartGitea starts one that stops when the test ends. It skips the test unless PLUGRACK_TEST_GITEA names the program.
func StartGitea(tb testing.TB) *Gitea {
	tb.Helper()
	g := &Gitea{program: os.Getenv("PLUGRACK_TEST_GITEA"), tb: tb}
	if g.program == "" {
		tb.Skip("set PLUGRACK_TEST_GITEA to the path of gitea to test against a real forge")
	}
	g.configure()
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--username", GiteaUser, "--password", GiteaPassword, "--email", "git@acme.example", "--must-change-password=false"},
	} {
		if out, err := g.command(args...).CombinedOutput(); err != nil {
			tb.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
	}
	server := g.command("web")
	var output process.Tail
	server.Stdout = &output
	server.Stderr = &output
	g.must(server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	tb.Cleanup(func() { <-exited })
	for g.request(http.MethodGet, "/api/v1/version", "") != nil {
		select {
		case <-exited:
			tb.Fatalf("gitea ended:\n%s", output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return g
}

// nobody is who Gitea runs as under root, which it refuses to be.
const nobody = 65534

func (g *Gitea) configure() {
	listener, err := new(net.ListenConfig).Listen(g.tb.Context(), "tcp", "127.0.0.1:0")
	g.must(err)
	g.must(listener.Close())
	g.URL = "http://" + listener.Addr().String()
	g.dir, err = os.MkdirTemp("", "gitea-") // Another user could not enter the test's own folder.
	g.must(err)
	g.tb.Cleanup(func() { _ = os.RemoveAll(g.dir) })
	config := filepath.Join(g.dir, "app.ini")
	g.must(os.WriteFile(config, fmt.Appendf(nil, giteaConfig, listener.Addr().(*net.TCPAddr).Port, g.URL), 0o600))
	if os.Getuid() == 0 {
		g.must(os.Chown(g.dir, nobody, nobody))
		g.must(os.Chown(config, nobody, nobody))
	}
}

func (g *Gitea) command(args ...string) *exec.Cmd {
	cmd := process.Command(g.tb.Context(), g.program, append([]string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}, args...)...)
	cmd.Dir = g.dir
	cmd.Env = []string{"HOME=" + g.dir, "USER=gitea", "PATH=" + filepath.Dir(g.program) + ":/usr/bin:/bin"}
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// Push creates a repository with the branches and tags of from, and returns the address of its page.
func (g *Gitea) Push(name string, private bool, from *Repo) string {
	g.tb.Helper()
	g.must(g.request(http.MethodPost, "/api/v1/user/repos", fmt.Sprintf(`{"name": %q, "private": %t, "default_branch": "main"}`, name, private)))
	url := g.URL + "/" + GiteaUser + "/" + name
	from.Git("push", "--quiet", "--mirror", strings.Replace(url, "//", "//"+GiteaUser+":"+GiteaPassword+"@", 1))
	return url
}

func (g *Gitea) request(method, path, body string) error {
	req, err := http.NewRequestWithContext(g.tb.Context(), method, g.URL+path, strings.NewReader(body))
	g.must(err)
	req.Header.Set("Content-Type", "application/json")
	req.SetBasicAuth(GiteaUser, GiteaPassword)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		g.tb.Fatalf("%s %s: %s", method, path, resp.Status)
	}
	return nil
}

func (g *Gitea) must(err error) {
	g.tb.Helper()
	if err != nil {
		g.tb.Fatal(err)
	}
}
