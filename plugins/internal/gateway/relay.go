package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

const (
	// admitPoll is how soon a change of a switch or a rule takes effect with no request.
	admitPoll = 500 * time.Millisecond
	// drainLimit is how long a server may go on answering after the agent's last message.
	drainLimit = 2 * time.Second
	// fatalReportLimit is how long a gateway that cannot start waits for a request to answer with the reason.
	fatalReportLimit = 3 * time.Second
	// shutdownSkew is how much sooner than its gateway a server may be stopped at the end of a session.
	shutdownSkew = time.Second
	// exitLimit is ample for stopping a server, and ends the wait on a write that nothing can interrupt.
	exitLimit = 10 * time.Second
)

// A relay joins one agent to one server. One goroutine takes the agent's
// messages in order, and alone starts and stops the server.
type relay struct {
	Config
	agent   *agent
	catalog *catalog
	listing *listing
	replay  *replay
	record  *recorder
	rounds  *rounds
	calls   sync.WaitGroup // those that have yet to leave the queue or reach the log
	waiting atomic.Int32   // questions in the queue

	server    *server  // nil while none runs
	standby   *standby // nil unless its start is being put off
	client    client
	hello     *jsonrpc.Message // the agent's initialize, once it has succeeded
	requested bool             // the agent has made a request other than the probe

	unanswered *incoming // the request over which the gateway failed
}

// Run relays between an agent, on in and out, and the server, until either
// goes or ctx ends. The server is stopped before it returns. The error says
// why the server could not run or went; the agent has been told the same.
func Run(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	config.ApprovalTimeout = cmp.Or(config.ApprovalTimeout, DefaultApprovalTimeout)
	r := &relay{
		Config:  config,
		agent:   newAgent(out),
		catalog: &catalog{nameLimit: config.MaxToolName},
		listing: &listing{},
		replay:  &replay{board: config.Board},
		record:  newRecorder(config),
		rounds:  &rounds{held: map[string]round{}},
	}
	ctx, stop := context.WithCancel(ctx)
	go r.agent.read(ctx, in)
	go r.stopAfterAgent(ctx, stop)
	ended := make(chan error, 1)
	go func() {
		err := r.run(ctx)
		stop()
		r.calls.Wait()
		ended <- err
	}()

	<-ctx.Done()
	select {
	case err := <-ended:
		return err
	case <-time.After(exitLimit):
		return errors.New("the agent has stopped reading")
	}
}

func (r *relay) run(ctx context.Context) error {
	err := r.serve(ctx)
	if ctx.Err() != nil {
		err = nil
	} else if err != nil {
		err = r.fault(r.record.failed(err))
		r.replay.drop()
	}
	r.disconnect(cmp.Or(err, errStopped))
	r.record.release()
	if err != nil {
		r.reportFatal(ctx, err)
	}
	if closed(r.agent.gone) && r.agent.readErr != nil {
		r.record.warn(r.agent.readErr.Error())
		err = cmp.Or(err, r.agent.readErr)
	}
	return err
}

// stopAfterAgent lets a script that has piped in its requests have the responses.
func (r *relay) stopAfterAgent(ctx context.Context, stop func()) {
	select {
	case <-r.agent.gone:
	case <-ctx.Done():
		return
	}
	select {
	case <-time.After(drainLimit):
		stop()
	case <-ctx.Done():
	}
}

func (r *relay) serve(ctx context.Context) error {
	if err := r.Admit(); err != nil {
		return refusal{err}
	}
	if r.mayStandBy() {
		r.standby = &standby{}
	} else if err := r.connect(ctx); err != nil {
		return err
	}
	tick := time.NewTicker(admitPoll)
	defer tick.Stop()
	inbox := r.agent.inbox
	var drained <-chan struct{}
	for {
		var serverGone <-chan struct{}
		if r.server != nil {
			serverGone = r.server.Done()
		}
		select {
		case in, more := <-inbox:
			if !more {
				inbox = nil
				drained = r.agent.drained()
				continue
			}
			if err := r.handle(ctx, in); err != nil {
				r.unanswered = in
				return err
			}
		case <-serverGone:
			if !r.server.turnedOff() {
				return r.serverFault(ctx)
			}
			_ = r.admit() // the next request gets the reason
		case <-tick.C:
			if err := r.followStore(ctx); err != nil {
				return err
			}
		case <-drained:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// serverFault says why the server has ended, unless the session is ending with it.
// Copilot ends a session by signalling each process under it, in no order.
func (r *relay) serverFault(ctx context.Context) error {
	if !r.record.isReady() {
		return r.server.Err() // it never worked, or a request has met the fault
	}
	select {
	case <-ctx.Done():
		return nil
	case <-r.agent.gone:
		if len(r.agent.inbox) == 0 {
			return nil
		}
	case <-time.After(shutdownSkew):
	}
	return r.server.Err()
}

func (r *relay) fault(err error) error {
	if r.onFault != nil {
		r.onFault(err)
	}
	return err
}

// reportFatal tells the agent why the gateway ends. An agent shows its user the
// error that its handshake gets, but seldom what a server prints.
func (r *relay) reportFatal(ctx context.Context, cause error) {
	if r.unanswered != nil {
		r.agent.fail(r.unanswered, cause)
	}
	limit := time.After(fatalReportLimit)
	for !r.requested || len(r.agent.inbox) > 0 {
		select {
		case in, more := <-r.agent.inbox:
			if !more {
				return
			}
			if in.IsRequest() {
				r.agent.fail(in, cause)
				r.requested = r.requested || in.Method != mcpclient.MethodDiscover
			}
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}
