package mcpclient

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
)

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
