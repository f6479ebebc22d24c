// Package e2e tests plugrack as its users meet it: the real binary, in a
// throwaway home, through pipes and on a pty. It holds only tests.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is long because a passing test never reaches it.
const patience = 60 * time.Second

const repoRoot = "../.."

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "plugrack-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	// go test reuses a result until something that the test read has changed, so read the source folders.
	err := filepath.WalkDir(repoRoot, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "plugrack")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, repoRoot).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// binary returns the path of plugrack, which is built once for all tests.
func binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// A user runs plugrack in a home of their own, and inherits nothing from the test's environment.
type user struct {
	t     testing.TB
	home  string   // $HOME
	store string   // $PLUGRACK_HOME
	bin   string   // an empty folder at the head of $PATH
	dir   string   // where commands run
	env   []string // later entries win
}

func newUser(t testing.TB) *user {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, home: filepath.Join(root, "home"), bin: filepath.Join(root, "bin"), dir: filepath.Join(root, "work")}
	u.store = filepath.Join(u.home, ".plugrack")
	for _, dir := range []string{u.home, u.bin, u.dir} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	u.setenv("HOME="+u.home, "PLUGRACK_HOME="+u.store, "PATH="+u.bin+":/usr/bin:/bin",
		"TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1")
	return u
}

// setenv adds KEY=value pairs to the environment of later commands.
func (u *user) setenv(pairs ...string) { u.env = append(u.env, pairs...) }

// command prepares plugrack with args. It is stopped when the test ends.
func (u *user) command(args ...string) *exec.Cmd {
	u.t.Helper()
	path := binary(u.t)
	ctx, cancel := context.WithTimeout(u.t.Context(), 3*patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal that runs the tests
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// A result is what a finished command left.
type result struct {
	args           []string
	stdout, stderr string
	code           int // -1 if a signal ended it
}

func (r result) String() string {
	return fmt.Sprintf("plugrack %s: exit %d\nstdout:\n%s\nstderr:\n%s", strings.Join(r.args, " "), r.code, r.stdout, r.stderr)
}

// run runs a command to its end, with no terminal and no input.
func (u *user) run(args ...string) result {
	u.t.Helper()
	return u.pipe("", args...)
}

// pipe is run with stdin.
func (u *user) pipe(stdin string, args ...string) result {
	u.t.Helper()
	cmd := u.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return start(u.t, cmd).wait()
}

// ok runs a command that must succeed, and returns its stdout.
func (u *user) ok(args ...string) string {
	u.t.Helper()
	r := u.run(args...)
	if r.code != 0 {
		u.t.Fatal(r)
	}
	return r.stdout
}

// fails runs a command that must exit with code and say message on stderr.
func (u *user) fails(code int, message string, args ...string) result {
	u.t.Helper()
	r := u.run(args...)
	if r.code != code || !strings.Contains(r.stderr, message) {
		u.t.Fatalf("want exit %d and %q on stderr, got %v", code, message, r)
	}
	return r
}

// runJSON runs a command with --json and decodes its output, whatever its exit code.
func runJSON[T any](u *user, args ...string) T {
	u.t.Helper()
	r := u.run(append([]string{"--json"}, args...)...)
	var v T
	if err := json.Unmarshal([]byte(r.stdout), &v); err != nil {
		u.t.Fatalf("%v in %v", err, r)
	}
	return v
}

// A process is a command that runs in the background.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	done           chan struct{}
}

// start runs a command in the background.
func (u *user) start(args ...string) *process {
	u.t.Helper()
	return start(u.t, u.command(args...))
}

// start runs cmd in the background, and keeps the output that has no other place to go.
func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // wait reports the exit code
	}()
	t.Cleanup(func() { <-p.done })
	return p
}

func (p *process) signal(sig syscall.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(sig); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) wait() result {
	<-p.done
	return result{p.cmd.Args[1:], p.stdout.String(), p.stderr.String(), p.cmd.ProcessState.ExitCode()}
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// waitFor fails the test unless cond comes to hold.
func waitFor(t testing.TB, what string, cond func() bool) {
	t.Helper()
	if !eventually(cond) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func eventually(cond func() bool) bool {
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(patience); !cond(); <-tick.C {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// contains fails the test unless text holds each of wants.
func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

// writeFiles writes files under dir, and returns dir. A file that starts with #! is executable.
func writeFiles(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// optIn returns the value of the variable that turns a test on, or skips the test.
func optIn(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to run this test", variable)
	}
	return value
}
