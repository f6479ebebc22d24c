package git

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/fetch/process"
)

// repositoryVariables point git at a repository. They are set when plugrack runs from a hook or an alias.
var repositoryVariables = []string{
	"GIT_CONFIG", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH",
}

// command prepares git or ssh. Unless ctx allows prompts, it gets no terminal to prompt on.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVariables, name)
	})
	// The config of a repository around the current folder can name commands, and explainExit reads English.
	env = append(env, "GIT_DIR="+os.DevNull, "LANGUAGE=en")
	if !mayPrompt(ctx) {
		cmd := process.Command(ctx, name, args...)
		cmd.Env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
		return cmd
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = env
	cmd.WaitDelay = time.Second
	// A gentle signal lets it turn the terminal's echo back on.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// awaitInterrupt lets ctx end if ctrl+c has ended cmd. The terminal sends the signal to this process too, but
// the child can die of it first, and its cut-off prompt would then pass for a failed login.
func awaitInterrupt(ctx context.Context, cmd *exec.Cmd) {
	if !mayPrompt(ctx) || cmd.ProcessState == nil {
		return
	}
	const shellInterrupted = 128 + int(syscall.SIGINT) // as a wrapper reports it
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signal() != syscall.SIGINT && status.ExitStatus() != shellInterrupted {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(2 * time.Second): // the signal was for the child alone
	}
}

// remoteName is what git is told to call the repository. It is not "origin", which a user's config may define.
const remoteName = "plugrack"

// gitCommand prepares git with rawURL as a remote, so that insteadOf and includeIf apply as they do to a clone.
func gitCommand(ctx context.Context, rawURL string, args ...string) *exec.Cmd {
	return command(ctx, "git", append([]string{"-c", "remote." + remoteName + ".url=" + rawURL}, args...)...)
}

func hasGit() bool {
	path, err := exec.LookPath("git")
	if runtime.GOOS == "darwin" && path == "/usr/bin/git" {
		return hasDeveloperTools()
	}
	return err == nil
}

// Without the developer tools, macOS's git is a stub that opens a dialog.
var hasDeveloperTools = sync.OnceValue(func() bool { return exec.Command("/usr/bin/xcode-select", "--print-path").Run() == nil })

// stderr keeps the end of what a child says, and can show it to the user meanwhile.
type stderr struct {
	mu   sync.Mutex
	tail process.Tail
	echo io.Writer
}

func (s *stderr) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.echo != nil {
		_, _ = s.echo.Write(p)
	}
	return s.tail.Write(p)
}

// show passes the child's words on to the terminal, where a credential helper prints a device code or a link.
func (s *stderr) show(shown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.echo = nil
	if shown {
		s.echo = os.Stderr
	}
}

func (s *stderr) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.tail)
}
