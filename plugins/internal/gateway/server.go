package gateway

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

var errStopped error = refusal{errors.New("the server was stopped")}

// A server is one run of the real server.
type server struct {
	*mcpclient.Client
	stop    context.CancelFunc // ends the goroutines that serve it
	refused atomic.Bool
}

// turnedOff reports whether watchSwitch has stopped the server.
func (s *server) turnedOff() bool { return s.refused.Load() }

// connect starts the server afresh.
func (r *relay) connect(ctx context.Context) error {
	r.disconnect(errStopped)
	// The files are written while the server starts.
	var published sync.WaitGroup
	published.Go(r.record.loading)
	defer published.Wait()
	spec, err := r.Launch()
	if err != nil {
		return err
	}
	spec.Log = r.record.output
	if terms := r.Terms(); terms.Replayable {
		r.replay.open(terms.Refs[0], spec, r.Project)
	}
	r.catalog.forget() // what a standby has listed may be out of date
	c, err := mcpclient.Dial(ctx, spec, mcpclient.Host{Peer: r.agent.Peer, Screen: r.screen})
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	r.server = &server{Client: c, stop: stop}
	// The relay's loop may be stuck writing to a server that does not read; this frees it.
	context.AfterFunc(running, func() { c.Close(errStopped) })
	go r.passAnswers(running, c)
	go r.watchSwitch(running, r.server)
	return nil
}

// screen learns from the server's own requests and notifications, and reports whether the agent is to get one.
func (r *relay) screen(m jsonrpc.Message) bool {
	r.replay.observe(m)
	switch m.Method {
	case mcpclient.MethodToolsChanged:
		r.catalog.forget()
	case mcpclient.MethodListening:
		_, repeated := r.agent.acknowledged.LoadAndDelete(jsonrpc.IDKey(m.Meta().Get(mcp.MetaKeySubscriptionID)))
		return !repeated
	}
	return true
}

// watchSwitch stops a server that is turned off. The relay's loop cannot be relied on for that, for the same reason.
func (r *relay) watchSwitch(ctx context.Context, s *server) {
	tick := time.NewTicker(admitPoll)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if err := r.Admit(); err != nil {
			s.refused.Store(true)
			s.Close(refusal{err})
			return
		}
	}
}

func (r *relay) ensureServer(ctx context.Context) error {
	if r.server != nil {
		return nil
	}
	return r.connect(ctx)
}

// disconnect stops the server, and fails what it has not answered with cause.
func (r *relay) disconnect(cause error) {
	if s := r.server; s != nil {
		r.server = nil
		s.Close(cause)
		s.stop()
		r.catalog.forget()
	}
}

// passAnswers runs beside the relay's loop, which may be waiting for a server that waits for an answer.
func (r *relay) passAnswers(ctx context.Context, c *mcpclient.Client) {
	for {
		select {
		case answer := <-r.agent.answers:
			_ = c.Respond(answer) // nobody waits for the fate of an answer
		case <-ctx.Done():
			return
		}
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
