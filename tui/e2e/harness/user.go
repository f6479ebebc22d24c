package harness

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A User runs plugrack in a home of their own, and inherits nothing from the test's environment.
type User struct {
	T     testing.TB
	Home  string   // $HOME
	Store string   // $PLUGRACK_HOME
	Bin   string   // an empty folder at the head of $PATH
	Dir   string   // where commands run
	Env   []string // later entries win
}

// NewUser makes a home that is removed when the test ends.
func NewUser(t testing.TB) *User {
	t.Helper()
	Binary(t) // so that no one times its build
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &User{T: t, Home: filepath.Join(root, "home"), Bin: filepath.Join(root, "bin"), Dir: filepath.Join(root, "work")}
	u.Store = filepath.Join(u.Home, ".plugrack")
	for _, dir := range []string{u.Home, u.Bin, u.Dir} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	u.Setenv("HOME="+u.Home, "PLUGRACK_HOME="+u.Store, "PATH="+u.Bin+":/usr/bin:/bin",
		"TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1")
	return u
}

// In returns the same user for a subtest.
func (u *User) In(t testing.TB) *User {
	same := *u
	same.T = t
	same.Env = slices.Clone(u.Env)
	return &same
}

// Setenv adds KEY=value pairs to the environment of later commands.
func (u *User) Setenv(pairs ...string) { u.Env = append(u.Env, pairs...) }

// Command prepares plugrack with args. It is stopped when the test ends.
func (u *User) Command(args ...string) *exec.Cmd {
	u.T.Helper()
	return u.Program(Binary(u.T), args...)
}

// Program prepares any program to run as the user. It is stopped when the test ends.
func (u *User) Program(path string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.T.Context(), 3*Timeout)
	u.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = u.Dir
	cmd.Env = u.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal that runs the tests
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a command to its end, with no terminal and no input.
func (u *User) Run(args ...string) Result {
	u.T.Helper()
	return u.Pipe("", args...)
}

// Pipe is Run with stdin.
func (u *User) Pipe(stdin string, args ...string) Result {
	u.T.Helper()
	cmd := u.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Start(u.T, cmd).Wait()
}

// OK runs a command that must succeed, and returns its stdout.
func (u *User) OK(args ...string) string {
	u.T.Helper()
	r := u.Run(args...)
	if r.Code != 0 {
		u.T.Fatal(r)
	}
	return r.Stdout
}

// Fails runs a command that must exit with code and say message on stderr.
func (u *User) Fails(code int, message string, args ...string) Result {
	u.T.Helper()
	r := u.Run(args...)
	if r.Code != code || !strings.Contains(r.Stderr, message) {
		u.T.Fatalf("want exit %d and %q on stderr, got %v", code, message, r)
	}
	return r
}

// RunJSON runs a command with --json and decodes its output, whatever its exit code.
func RunJSON[T any](u *User, args ...string) T {
	u.T.Helper()
	r := u.Run(append([]string{"--json"}, args...)...)
	var v T
	if err := json.Unmarshal([]byte(r.Stdout), &v); err != nil {
		u.T.Fatalf("%v in %v", err, r)
	}
	return v
}

// Start runs a command in the background.
func (u *User) Start(args ...string) *Process {
	u.T.Helper()
	return Start(u.T, u.Command(args...))
}
