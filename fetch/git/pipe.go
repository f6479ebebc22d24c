package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

var errNoSSHInBackground = transfer.Errorf(ErrDeferred, "no SSH session is opened in the background, as your key may ask to be confirmed")

// pipeTransport talks to git-upload-pack through the pipes of a child: ssh, or git's HTTP helper.
// One child serves request after request, so a login is paid for, and prompted for, once.
type pipeTransport struct {
	remote  *remote
	program program

	busy        semaphore // guards the fields below, and lets one request run at a time
	session     *session
	idle        *time.Timer
	needsPrompt bool // the helper has failed for want of a terminal
}

func (t *pipeTransport) advertise(ctx context.Context) (*advertisement, error) {
	if err := t.busy.acquire(ctx); err != nil {
		return nil, err
	}
	defer t.release()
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
	if err := t.busy.acquire(ctx); err != nil {
		return err
	}
	defer t.release()
	if t.session != nil && t.session.background && !transfer.InBackground(ctx) {
		t.hangUp() // It may use no credential helper.
	}
	if t.session == nil {
		if err := t.connect(ctx); err != nil {
			return err
		}
	}
	s := t.session
	// Write meanwhile: a server that refuses early stops reading, and says why.
	go s.stdin.Write(request) //nolint:errcheck // A failed write shows as a missing answer.
	s.packets.nextAnswer(s.served)
	err := s.talk(ctx, t.silence(ctx, s), func() error { return read(s.packets) })
	if err != nil || !s.server.v2 {
		t.hangUp()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || (isRefusal(err) && s.packets.ended) {
		return t.explainHangUp(ctx, s, err)
	}
	s.served = true
	return err
}

// explainHangUp says why a child ended in the middle of a request. Most such faults are worth a new session.
func (t *pipeTransport) explainHangUp(ctx context.Context, s *session, err error) error {
	awaitInterrupt(ctx, s.cmd)
	said := s.stderr.String()
	if t.program.kind != helperProgram || said == "" {
		return transfer.Broken(errors.New(cmp.Or(transfer.Excerpt(said), "the server hung up")))
	}
	err = t.remote.explainExit(said, err)
	if errors.Is(err, errWouldPrompt) && mayPrompt(ctx) && !s.prompts {
		t.needsPrompt = true
		return transfer.Broken(err)
	}
	if errors.Is(err, ErrAuth) && s.served {
		return transfer.Broken(err) // The login has expired, and git asks for another only as it starts.
	}
	return err
}

func (t *pipeTransport) silence(ctx context.Context, s *session) time.Duration {
	if s.prompts && mayPrompt(ctx) && !s.served {
		return t.remote.client.timeouts.prompt
	}
	return t.remote.client.timeouts.silence
}

// connect starts a session, with the terminal only where it may be needed.
func (t *pipeTransport) connect(ctx context.Context) error {
	if t.program.kind == sshProgram && transfer.InBackground(ctx) {
		return errNoSSHInBackground
	}
	if !mayPrompt(ctx) {
		return t.start(ctx)
	}
	terminal := t.remote.client.terminal
	// An ssh asks only as it starts, and a failed try counts against the user, so it gets the terminal if that is free.
	// git's helper may ask at any request until it has a login, by which time a TUI may be drawing there.
	if t.program.kind == sshProgram && terminal.tryAcquire() {
		defer terminal.release()
		return t.start(ctx)
	}
	if !t.needsPrompt {
		err := t.start(WithPrompts(ctx, false))
		promptMayHelp := errors.Is(err, errWouldPrompt) || (t.program.kind == sshProgram && errors.Is(err, ErrAuth))
		if !promptMayHelp {
			return err
		}
	}
	t.needsPrompt = false
	if err := terminal.acquire(ctx); err != nil {
		return err
	}
	defer terminal.release()
	return t.start(ctx)
}

// start runs the child, and reads its advertisement.
func (t *pipeTransport) start(ctx context.Context) error {
	if err := t.remote.host.connecting.acquire(ctx); err != nil {
		return err
	}
	defer t.remote.host.connecting.release()
	s, err := startSession(ctx, t.program)
	if err != nil {
		return t.remote.explainExit("", err)
	}
	s.stderr.show(s.prompts && t.program.kind == helperProgram)
	defer s.stderr.show(false)
	err = s.talk(ctx, t.silence(ctx, s), func() (err error) {
		if t.program.kind == helperProgram {
			if err := statelessConnect(s.stdin, s.packets.r); err != nil {
				return err
			}
		}
		s.server, err = readAdvertisement(s.packets)
		return err
	})
	if err == nil {
		t.session = s
		t.remote.host.sessions.Add(1)
		return nil
	}
	s.end()
	awaitInterrupt(ctx, s.cmd)
	if isRefusal(err) || errors.Is(err, io.ErrUnexpectedEOF) {
		return t.remote.explainExit(s.stderr.String(), err)
	}
	return err
}

func (t *pipeTransport) hangUp() {
	if t.session != nil {
		t.session.end()
		t.session = nil
		t.remote.host.sessions.Add(-1)
	}
}

// release lets the next request run, and ends the session unless one comes soon.
func (t *pipeTransport) release() {
	defer t.busy.release()
	if t.idle != nil {
		t.idle.Stop()
	}
	if t.session == nil {
		return
	}
	wait := t.remote.client.timeouts.idle
	if t.session.background || t.remote.host.sessions.Load() > maxIdle {
		wait = t.remote.client.timeouts.shortIdle
	}
	t.idle = time.AfterFunc(wait, t.close)
}

func (t *pipeTransport) close() {
	_ = t.busy.acquire(context.Background())
	defer t.busy.release()
	t.hangUp()
}
