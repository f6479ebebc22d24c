package mcpclient

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// termGrace is the time between SIGTERM and SIGKILL.
const termGrace = time.Second

// processGroup is a server and all it started, such as the node behind an npx.
type processGroup int

func (g processGroup) signal(s syscall.Signal) bool { return syscall.Kill(-int(g), s) == nil }

// stop ends every member, politely first.
func (g processGroup) stop() {
	deadline := time.Now().Add(termGrace)
	for alive := g.signal(syscall.SIGTERM); alive; alive = g.signal(0) {
		if time.Now().After(deadline) {
			g.signal(syscall.SIGKILL)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// guardScript waits for its input to close, which the kernel does however plugrack dies.
const guardScript = `read -r _; kill -s TERM -- "-$1" && sleep 1; kill -s KILL -- "-$1"`

// guard sees to it that the group does not outlive this process, even after SIGKILL.
// Linux's parent-death signal would reach the first child only, and macOS has none.
func (g processGroup) guard() (dismiss func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "plugrack-guard", strconv.Itoa(int(g)))
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return func() {}, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}

// ExitError says how a stdio server ended.
type ExitError struct {
	Code   int // -1 after a signal
	Signal syscall.Signal
	Stderr []string // the last lines, without secrets
}

func newExitError(state *os.ProcessState, stderr []string) *ExitError {
	e := &ExitError{Code: state.ExitCode(), Stderr: stderr}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		e.Signal = status.Signal()
	}
	return e
}

func (e *ExitError) Error() string {
	text := fmt.Sprintf("exited %d", e.Code)
	if e.Signal != 0 {
		text = fmt.Sprintf("ended by signal %d (%v)", e.Signal, e.Signal)
	}
	if len(e.Stderr) == 0 {
		return text
	}
	return text + ": " + strings.TrimSpace(likelyCause(e.Stderr))
}

// likelyCause looks past the stack trace and version line with which runtimes end a crash.
func likelyCause(lines []string) string {
	for _, line := range slices.Backward(lines) {
		lower := strings.ToLower(line)
		for _, mark := range []string{"error:", "error [", "exception:", "panic:", "fatal:"} {
			if strings.Contains(lower, mark) {
				return line
			}
		}
	}
	return lines[len(lines)-1]
}
