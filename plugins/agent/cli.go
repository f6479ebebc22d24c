package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Errors after which no other call to the same CLI is worth making.
var (
	ErrMissing = errors.New("is not on the PATH")
	ErrTimeout = errors.New("gave no answer")
)

// A cli runs an agent's `plugin` commands.
type cli struct {
	home    Home
	dir     string // to run in: an agent takes settings from its current folder
	timeout time.Duration
}

func (c cli) run(ctx context.Context, args ...string) error {
	agent := c.home.Agent
	path := agent.Command()
	if path == "" {
		return fmt.Errorf("%s %w", agent, ErrMissing)
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	var output tail
	cmd := exec.CommandContext(limited, path, append([]string{"plugin"}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = c.environment(cmd.Environ())
	cmd.Stdout, cmd.Stderr = &output, &output
	// In a session of its own it has no terminal to prompt on, and its children can be stopped with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	command := fmt.Sprintf("%s plugin %s", agent, strings.Join(args, " "))
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it succeeded, and left a child running
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", command, ctx.Err())
	case limited.Err() != nil:
		return fmt.Errorf("%s %w in %v", command, ErrTimeout, c.timeout)
	case output.cause() != "":
		return fmt.Errorf("%s: %s", command, output.cause())
	}
	return fmt.Errorf("%s: %w", command, err)
}

// environment points the CLI at the home that was connected, whatever this shell says.
func (c cli) environment(env []string) []string {
	prefix := c.home.Agent.profile().homeVariable + "="
	env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
	if c.home.Override {
		_ = os.MkdirAll(c.home.Dir, 0o700) // Codex refuses a home that is not there, and says so
		env = append(env, prefix+c.home.Dir)
	}
	return env
}

// A tail keeps the end of a command's output.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2048
	t.text = append(t.text, p...)
	t.text = slices.Delete(t.text, 0, max(len(t.text)-keep, 0))
	return len(p), nil
}

// cause is the last few lines that are no mere warning, as one line.
func (t *tail) cause() string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(string(t.text), "")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "WARNING:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(len(lines)-3, 0):], " ")
}
