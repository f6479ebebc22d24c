package git

import (
	"context"
	"io"
	"os/exec"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// program is a child whose pipes lead to git-upload-pack.
type program struct {
	kind    programKind
	command func(context.Context) *exec.Cmd
}

type programKind int

const (
	localProgram programKind = iota
	sshProgram
	helperProgram
)

func localUploadPack(dir string) program {
	return program{kind: localProgram, command: func(ctx context.Context) *exec.Cmd { return command(ctx, "git", "upload-pack", dir) }}
}

// session is one run of a program.
type session struct {
	cmd     *exec.Cmd
	kill    context.CancelFunc
	stdin   io.WriteCloser
	stdout  io.Reader
	watched io.Reader // stdout, under the limits of the request in hand
	packets *packetReader
	stderr  stderr
	server  *advertisement

	background bool // background work started it
	prompts    bool // it has the terminal
	served     bool // it has answered a request
}

// startSession starts a child that outlives ctx, and has only the rights that ctx gives.
func startSession(ctx context.Context, p program) (*session, error) {
	lifetime, kill := context.WithCancel(context.WithoutCancel(ctx))
	s := &session{cmd: p.command(lifetime), kill: kill, background: transfer.InBackground(ctx), prompts: mayPrompt(ctx)}
	s.packets = newPacketReader(transfer.ReaderFunc(func(p []byte) (int, error) { return s.watched.Read(p) }))
	s.cmd.Env = append(s.cmd.Env, "GIT_PROTOCOL="+protocolV2)
	s.cmd.Stderr = &s.stderr
	s.cmd.WaitDelay = 200 * time.Millisecond // A ControlPersist master holds stderr open for good.
	stdin, err := s.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.stdin = stdin
	s.stdout = stdout
	// The child's own children may hold the pipe open after it has gone.
	context.AfterFunc(lifetime, func() { _ = stdout.Close() })
	return s, s.cmd.Start()
}

// talk runs one turn of the conversation under a watch. If that fails, the session must be ended.
func (s *session) talk(ctx context.Context, silence time.Duration, turn func() error) error {
	watch := transfer.NewWatch(ctx, silence)
	s.watched = watch.Reader(s.stdout)
	stop := context.AfterFunc(watch.Context(), s.kill)
	err := turn()
	killed := !stop()
	if killed && err == nil {
		err = watch.Context().Err()
	}
	return watch.End(err)
}

// end stops the child. Only then is its stderr whole.
func (s *session) end() {
	_ = s.stdin.Close()
	s.kill()
	_ = s.cmd.Wait()
}
