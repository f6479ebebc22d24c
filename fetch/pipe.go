package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// pipeTransport talks to git-upload-pack through the pipes of a child process, usually ssh.
// One child serves request after request, so a login is paid for, and prompted for, once.
type pipeTransport struct {
	commandLine func(prompts bool) []string
	patience    patience
	prompting   turn

	turn    turn // guards the fields below, and lets one request run at a time
	session *session
	idle    *time.Timer
}

type session struct {
	cmd    *exec.Cmd
	kill   context.CancelFunc
	stdin  io.WriteCloser
	stdout io.Reader
	stderr tail
	server *advertisement
}

func (c *Client) newPipeTransport(commandLine func(prompts bool) []string) *pipeTransport {
	return &pipeTransport{commandLine: commandLine, patience: c.patience, prompting: c.prompting, turn: newTurn()}
}

func (t *pipeTransport) advertise(ctx context.Context) (*advertisement, error) {
	if err := t.turn.take(ctx); err != nil {
		return nil, err
	}
	defer t.rest()
	if t.session != nil && t.session.server.v2 {
		return t.session.server, nil // Another request has just logged in.
	}
	t.hangUp() // A v0 session lists its refs only as it starts.
	if err := t.connect(ctx); err != nil {
		return nil, err
	}
	return t.session.server, nil
}

func (t *pipeTransport) exchange(ctx context.Context, _ *advertisement, request []byte, read func(*packetReader) error) error {
	if err := t.turn.take(ctx); err != nil {
		return err
	}
	defer t.rest()
	reused := t.session != nil
	if !reused {
		if err := t.connect(ctx); err != nil {
			return err
		}
	}
	s, w := t.session, t.patience.watch(ctx)
	stop := context.AfterFunc(w.ctx, s.kill)
	// Write meanwhile: a server that refuses early stops reading, and says why.
	go s.stdin.Write(request) //nolint:errcheck // A failed write shows as a missing answer.
	packets := newPacketReader(w.reader(s.stdout))
	err := read(packets)
	if !stop() || err != nil || !s.server.v2 {
		t.hangUp()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || (reused && err != nil && !packets.started) {
		err = broken(errors.New(cmp.Or(excerpt(string(s.stderr)), "the server hung up")))
	}
	return w.end(err)
}

// connect starts a session. The terminal fits one question at a time, so while
// another login has it, this one first sees whether it can do without.
func (t *pipeTransport) connect(ctx context.Context) error {
	if !mayPrompt(ctx) {
		return t.start(ctx, false)
	}
	if !t.prompting.tryTake() {
		if err := t.start(ctx, false); !errors.Is(err, ErrAuth) {
			return err
		}
		if err := t.prompting.take(ctx); err != nil {
			return err
		}
	}
	defer t.prompting.give()
	return t.start(ctx, true)
}

// start runs the child, and reads its advertisement.
func (t *pipeTransport) start(ctx context.Context, prompts bool) error {
	patience := t.patience
	if prompts {
		patience.silence = patience.answer
	}
	s, err := startSession(ctx, t.commandLine(prompts), prompts)
	if err != nil {
		return explainExit("", err)
	}
	t.session = s
	w := patience.watch(ctx)
	stop := context.AfterFunc(w.ctx, s.kill)
	s.server, err = readAdvertisement(newPacketReader(w.reader(s.stdout)))
	if !stop() && err == nil {
		err = w.ctx.Err()
	}
	if err != nil {
		t.hangUp()
	}
	if isRefusal(err) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = explainExit(string(s.stderr), errors.New(err.Error()))
	}
	return w.end(err)
}

func startSession(ctx context.Context, line []string, prompts bool) (s *session, err error) {
	s = &session{}
	var lifetime context.Context
	lifetime, s.kill = context.WithCancel(context.WithoutCancel(ctx))
	s.cmd = command(lifetime, prompts, line[0], line[1:]...)
	s.cmd.Env = append(s.cmd.Env, "GIT_PROTOCOL="+protocolV2)
	s.cmd.Stderr = &s.stderr
	s.cmd.WaitDelay = 200 * time.Millisecond // A ControlPersist master holds stderr open for good.
	if s.stdin, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.stdout = stdout
	// The child's own children may hold the pipe open after it has gone.
	context.AfterFunc(lifetime, func() { _ = stdout.Close() })
	return s, s.cmd.Start()
}

// hangUp ends the session. Only then is its stderr whole, and safe to read.
func (t *pipeTransport) hangUp() {
	if s := t.session; s != nil {
		t.session = nil
		_ = s.stdin.Close()
		s.kill()
		_ = s.cmd.Wait()
	}
}

// rest gives up the turn, and ends the session unless it is used again soon.
func (t *pipeTransport) rest() {
	if t.idle != nil {
		t.idle.Stop()
	}
	t.idle = time.AfterFunc(t.patience.idleSSH, t.close)
	t.turn.give()
}

func (t *pipeTransport) close() {
	_ = t.turn.take(context.Background())
	defer t.turn.give()
	t.hangUp()
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-4096):]
	return len(p), nil
}
