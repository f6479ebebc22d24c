// Package process runs a child so that it, and all that it starts, can be stopped together.
package process

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Command is exec.CommandContext for a child in a session of its own. That makes it the
// leader of a Group, and leaves it no terminal to prompt on. The end of ctx kills the whole group.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return GroupOf(cmd).Signal(syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // A daemon that the child started may hold its pipes open for good.
	return cmd
}

// Group is a child and all that it started, such as the node behind an npx.
type Group int

// GroupOf returns the group of a Command that has started.
func GroupOf(cmd *exec.Cmd) Group { return Group(cmd.Process.Pid) }

// Signal sends s to every member. It fails if none is left.
func (g Group) Signal(s syscall.Signal) error { return syscall.Kill(-int(g), s) }

// Stop sends SIGTERM, and SIGKILL to what is left after a second.
func (g Group) Stop() {
	deadline := time.Now().Add(time.Second)
	for err := g.Signal(syscall.SIGTERM); err == nil; err = g.Signal(0) {
		if time.Now().After(deadline) {
			_ = g.Signal(syscall.SIGKILL)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// guardScript waits for its input to close, which the kernel does however this process dies.
const guardScript = `read -r _; kill -s TERM -- "-$1" && sleep 1; kill -s KILL -- "-$1"`

// Guard sees to it that the group does not outlive this process, even after SIGKILL. Call dismiss once
// the group has ended. Linux's parent-death signal would reach the first child only, and macOS has none.
func (g Group) Guard() (dismiss func(), err error) {
	cmd := Command(context.Background(), "/bin/sh", "-c", guardScript, "plugrack-guard", strconv.Itoa(int(g)))
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	if _, err := cmd.StdinPipe(); err != nil {
		return func() {}, err
	}
	if err := cmd.Start(); err != nil {
		return func() {}, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}

// Tail is an io.Writer that keeps the last 4 KiB of a child's output.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-4096):]
	return len(p), nil
}
