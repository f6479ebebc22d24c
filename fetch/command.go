package fetch

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// command prepares git or ssh. Unless it may prompt, it gets no terminal to prompt on.
func command(ctx context.Context, prompts bool, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	// Point git away from any repository around the current directory: its config can name commands.
	cmd.Env = append(os.Environ(), "GIT_DIR="+os.DevNull)
	cmd.WaitDelay = time.Second
	if prompts {
		// A gentle signal lets it turn the terminal's echo back on.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		return cmd
	}
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
