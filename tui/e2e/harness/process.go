package harness

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A Result is what a finished command left.
type Result struct {
	Args           []string
	Stdout, Stderr string
	Code           int // -1 if a signal ended it
}

func (r Result) String() string {
	return fmt.Sprintf("%s: exit %d\nstdout:\n%s\nstderr:\n%s", strings.Join(r.Args, " "), r.Code, r.Stdout, r.Stderr)
}

// A Process is a command that runs in the background.
type Process struct {
	T              testing.TB
	Cmd            *exec.Cmd
	Stdout, Stderr Buffer
	Done           chan struct{}
}

// Start runs cmd in the background, and keeps the output that has no other place to go.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{T: t, Cmd: cmd, Done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.Stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.Stderr
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.Done)
		_ = cmd.Wait() // wait reports the exit code
	}()
	t.Cleanup(func() { <-p.Done })
	return p
}

// Signal sends sig to the process.
func (p *Process) Signal(sig syscall.Signal) {
	p.T.Helper()
	if err := p.Cmd.Process.Signal(sig); err != nil {
		p.T.Fatal(err)
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	<-p.Done
	return Result{p.Cmd.Args, p.Stdout.String(), p.Stderr.String(), p.Cmd.ProcessState.ExitCode()}
}

// A Buffer may be read while a process writes to it.
type Buffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
