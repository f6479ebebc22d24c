package mcpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/fetch/process"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

const (
	// quitGrace is the time a server has to leave by itself once its input has closed.
	quitGrace = 400 * time.Millisecond
	// drainGrace is how long to read from a dead server's pipes, which a daemon may hold open.
	drainGrace = 500 * time.Millisecond
	// maxStderrLine bounds the memory for a line that never ends.
	maxStderrLine = 64 << 10
)

// stdioServer is a server in a child process.
type stdioServer struct {
	link   *link
	group  process.Group
	stdin  lineWriter
	stdout *os.File
	stderr *os.File

	exited chan struct{} // the server itself has ended
	done   chan struct{} // so has its group, and all it wrote has been read
}

func startProcess(l *link, spec Spec) (wire, error) {
	cmd := process.Command(context.Background(), spec.Command, spec.Args...)
	cmd.Dir = spec.Dir
	cmd.Env = append(cmd.Environ(), spec.Env...)

	// Not StdoutPipe: Wait would close it with the last words unread.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeFiles(childIn, childOut, childErr)
	cmd.Stdin = childIn
	cmd.Stdout = childOut
	cmd.Stderr = childErr
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeFiles(stdin, stdout, stderr)
		return nil, explainStart(spec, err)
	}

	p := &stdioServer{
		link: l, group: process.GroupOf(cmd),
		stdin: lineWriter{to: stdin}, stdout: stdout, stderr: stderr,
		exited: make(chan struct{}), done: make(chan struct{}),
	}
	dismiss, err := p.group.Guard()
	if err != nil {
		l.output.note("this server would outlive a killed plugrack", err.Error())
	}
	go p.supervise(cmd, dismiss)
	return p, nil
}

func (p *stdioServer) supervise(cmd *exec.Cmd, dismissGuard func()) {
	defer close(p.done)
	var readers sync.WaitGroup
	readers.Go(p.readStdout)
	readers.Go(p.readStderr)

	_ = cmd.Wait() // ProcessState tells the outcome
	close(p.exited)
	p.group.Stop()
	dismissGuard()

	deadline := time.Now().Add(drainGrace)
	_ = p.stdout.SetReadDeadline(deadline)
	_ = p.stderr.SetReadDeadline(deadline)
	readers.Wait()
	closeFiles(p.stdout, p.stderr)
	p.link.output.flush()
	p.link.end(newExitError(cmd.ProcessState, p.link.output.lastLines()))
}

// Read takes from the server's stdout. Once the server has ended, each read gets
// a fresh deadline, so that a slow receiver still has every message.
func (p *stdioServer) Read(buffer []byte) (int, error) {
	select {
	case <-p.exited:
		if err := p.link.err(); err != nil {
			return 0, err
		}
		_ = p.stdout.SetReadDeadline(time.Now().Add(drainGrace))
	default:
	}
	return p.stdout.Read(buffer)
}

func (p *stdioServer) readStdout() {
	if err := p.link.readMessages(p); errors.Is(err, errTooLarge) {
		p.link.end(err)
	} else if !p.exitsWithin(4 * drainGrace) {
		p.link.end(errors.New("closed its output but did not exit"))
	}
}

func (p *stdioServer) readStderr() {
	r := bufio.NewReader(p.stderr)
	midLine := false
	for {
		line, err := ReadLine(r, maxStderrLine)
		if !midLine {
			p.link.output.stderr(string(line))
		}
		if err != nil && !errors.Is(err, errTooLarge) {
			return
		}
		midLine = line[len(line)-1] != '\n'
	}
}

func (p *stdioServer) send(m jsonrpc.Message) error {
	if p.stdin.writeLine(m.Line) == nil {
		return nil
	}
	// A broken pipe says nothing; the exit code and stderr are about to.
	select {
	case <-p.link.life.Done():
		return p.link.err()
	case <-time.After(6 * drainGrace):
		return errors.New("closed its input but did not exit")
	}
}

func (p *stdioServer) close() {
	_ = p.stdin.to.Close()
	if !p.exitsWithin(quitGrace) {
		p.group.Stop()
	}
	<-p.done
}

func (p *stdioServer) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

func explainStart(spec Spec, err error) error {
	if info, dirErr := os.Stat(spec.Dir); spec.Dir != "" && (dirErr != nil || !info.IsDir()) {
		return fmt.Errorf("its working folder %s does not exist", spec.Dir)
	}
	_, statErr := os.Stat(spec.Command)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s was not found; install it, or put it on PATH", spec.Command)
	case errors.Is(err, fs.ErrNotExist) && statErr == nil:
		return fmt.Errorf("the interpreter on the first line of %s was not found; install it, or save the file without CRLF", spec.Command)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist", spec.Command)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; the plugin must ship it with mode 755", spec.Command)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is no program for this machine; a script must start with a #! line", spec.Command)
	default:
		return err
	}
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
