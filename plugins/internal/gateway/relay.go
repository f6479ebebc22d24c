package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

// DefaultPatience is how long a call waits for an answer.
const DefaultPatience = 2 * time.Minute

const (
	// admitGap is how soon an idle server is stopped after it is turned off.
	admitGap = 500 * time.Millisecond
	// drainLimit is how long a server may go on answering after the agent's last message.
	drainLimit = 2 * time.Second
	// farewellLimit is how long a gateway that cannot start waits for a request to answer with the reason.
	farewellLimit = 3 * time.Second
	// exitLimit is ample for stopping a server, and ends the wait on a write that nothing can interrupt.
	exitLimit = 10 * time.Second
)

// Config is the gateway of one server.
type Config struct {
	Server string
	Rules  policy.RuleFile
	Queue  policy.Queue
	Board  *activity.Board
	// Folder is where the agent works. It tells agents apart, and is the root of a single call.
	Folder string

	// Launch says how to reach the server. It is asked at each start.
	Launch func() (mcpclient.Spec, error)
	// Admit says why the server may not run now, if it may not. It is asked before every request.
	Admit func() error
	// Explain gives the state that a fault of the server leaves it in, and the fault with its cure.
	Explain func(error) (activity.ServerState, error)

	// MaxToolName is the limit for [Alias].
	MaxToolName int
	// Patience replaces DefaultPatience.
	Patience time.Duration
	// Confirm, if set, answers in place of the agent and the queue.
	Confirm func(policy.Approval) (policy.Answer, error)

	// onFault gets, as an error with no secret in it, why a request has no result.
	onFault func(error)
}

// A relay joins one agent to one server. One goroutine takes the agent's
// messages in order, and alone starts and stops the server.
type relay struct {
	Config
	agent   *agent
	catalog *catalog
	record  *recorder
	rounds  *rounds
	calls   sync.WaitGroup // those that have yet to leave the queue or reach the log
	waiting atomic.Int32   // questions in the queue

	server *server // nil while none runs
	client client
	hello  *jsonrpc.Message // the agent's initialize, once it has succeeded
	met    bool             // the agent has made a request other than the probe

	unanswered *incoming // the request over which the gateway failed
}

// Run relays between an agent, on in and out, and the server, until either
// goes or ctx ends. The server is stopped before it returns. The error says
// why the server could not run or went; the agent has been told the same.
func Run(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	config.Patience = cmp.Or(config.Patience, DefaultPatience)
	r := &relay{
		Config:  config,
		agent:   newAgent(out),
		catalog: &catalog{nameLimit: config.MaxToolName},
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
	}
	r.disconnect(cmp.Or(err, errStopped))
	r.record.release()
	if err != nil {
		r.farewell(ctx, err)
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
	if err := r.connect(ctx); err != nil {
		return err
	}
	tick := time.NewTicker(admitGap)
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
				inbox, drained = nil, r.agent.drained()
			} else if err := r.handle(ctx, in); err != nil {
				r.unanswered = in
				return err
			}
		case <-serverGone:
			return r.server.Err()
		case <-tick.C:
			_ = r.admit() // the next request gets the reason
		case <-drained:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// A refusal comes from Admit: it is no fault of the server's.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// admit stops a server that has been turned off. It starts again with the first request after it is turned on.
func (r *relay) admit() error {
	err := r.Admit()
	if err != nil && r.server != nil {
		r.disconnect(refusal{err})
		r.record.turnedOff(err)
	}
	return err
}

// handle deals with one message. An error ends the gateway.
func (r *relay) handle(ctx context.Context, in *incoming) error {
	if !in.IsRequest() {
		r.notify(ctx, in.Message)
		return nil
	}
	if id, introduced := mcpclient.IdentityOf(in.Message); introduced {
		r.client = client{id}
		r.record.meet(r.client.name())
	}
	r.met = r.met || in.Method != mcpclient.MethodDiscover
	if err := r.admit(); err != nil {
		r.agent.fail(in, r.fault(err))
		return nil
	}
	switch {
	case in.Method == mcpclient.MethodDiscover:
		return r.discover(ctx, in)
	case in.Method == mcpclient.MethodInitialize && r.hello == nil:
		return r.initialize(ctx, in)
	}
	if err := r.open(ctx); err != nil {
		return err
	}
	switch in.Method {
	case mcpclient.MethodCallTool:
		r.call(ctx, in)
	case mcpclient.MethodListTools:
		r.listTools(in.ctx, in.Message, func(response jsonrpc.Message, err error) { r.pass(in, r.catalog.shorten(response), err) })
	default:
		r.server.Request(in.ctx, in.Message, func(response jsonrpc.Message, err error) { r.pass(in, response, err) })
	}
	return nil
}

func (r *relay) notify(ctx context.Context, m jsonrpc.Message) {
	switch {
	case m.Method == jsonrpc.MethodCancelled && r.agent.cancel(m): // the server hears of it if it has the request
	case r.server == nil:
	default:
		_ = r.server.Notify(ctx, m) // nobody waits for a notification
	}
}

// pass gives the agent the server's response, or the reason why there is none.
func (r *relay) pass(in *incoming, response jsonrpc.Message, err error) {
	switch {
	case in.ctx.Err() != nil:
	case err == nil:
		r.record.answered()
		r.agent.reply(in, response)
	default:
		r.agent.fail(in, r.fault(r.record.failed(err)))
	}
}

func (r *relay) fault(err error) error {
	if r.onFault != nil {
		r.onFault(err)
	}
	return err
}

// farewell tells the agent why the gateway ends. An agent shows its user the
// error that its handshake gets, but seldom what a server prints.
func (r *relay) farewell(ctx context.Context, cause error) {
	if r.unanswered != nil {
		r.agent.fail(r.unanswered, cause)
	}
	limit := time.After(farewellLimit)
	for !r.met || len(r.agent.inbox) > 0 {
		select {
		case in, more := <-r.agent.inbox:
			if !more {
				return
			}
			if in.IsRequest() {
				r.agent.fail(in, cause)
				r.met = r.met || in.Method != mcpclient.MethodDiscover
			}
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}
