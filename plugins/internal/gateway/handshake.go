package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

const (
	// probeQuiet is how long a server that is known to be up may take over the probe.
	probeQuiet = 300 * time.Millisecond
	// probeLimit bounds the wait for a server that answers nothing before initialize.
	probeLimit = 5 * time.Second
	// slowStart is a wait after which an agent that goes has probably given up on the server.
	slowStart = 5 * time.Second
)

var errOldServer = errors.New("the server does not answer server/discover; use initialize")

// discover passes on the agent's probe. Whatever an old server makes of it,
// the agent gets the error after which it falls back to initialize.
func (r *relay) discover(ctx context.Context, in *incoming) error {
	if err := r.ensureServer(ctx); err != nil {
		return err
	}
	response, err := r.probe(ctx, in.message)
	if err != nil {
		response = failure(in.id, jsonrpc.CodeMethodNotFound, errOldServer)
	}
	r.agent.reply(in, response)
	if offersStateless(response) {
		r.opened()
	}
	return nil
}

// probe tells a server that ignores server/discover from one that is slow to
// start by a ping: one that answers that has read the probe too.
func (r *relay) probe(ctx context.Context, m message) (message, error) {
	r.server.probed = true
	// The probe is given up in silence: a cancellation is one more message that an old server may choke on.
	wire, forever := r.server.wire, context.WithoutCancel(ctx)
	m, id := m.with("id", encode(ownToken())), m.id
	probed := begin(forever, wire.request, m)
	var pong <-chan outcome
	quiet, limit := time.After(probeQuiet), time.After(probeLimit)
	for {
		select {
		case o := <-probed:
			return o.response.with("id", id), o.err
		case <-quiet:
			pong = begin(forever, wire.request, notification(methodPing, nil))
		case <-pong:
			limit = time.After(probeQuiet)
		case <-limit:
			return message{}, errOldServer
		case <-ctx.Done():
			return message{}, ctx.Err()
		}
	}
}

func offersStateless(discovered message) bool {
	return slices.ContainsFunc(as[[]string](discovered.result().get("supportedVersions")),
		func(revision string) bool { return revision >= mcpclient.StatelessRevision })
}

func (r *relay) ownProbe() message {
	return notification(methodDiscover, object{{"_meta", r.client.meta().json()}})
}

// initialize passes on the agent's handshake, and keeps it for a restart of the server.
func (r *relay) initialize(ctx context.Context, in *incoming) error {
	response, err := r.openSession(ctx, in.message)
	if err != nil {
		return err
	}
	if err := r.server.refusedHandshake(response); err != nil {
		_ = r.fault(r.record.failed(err)) // the agent gets the server's own words
		r.agent.reply(in, response)
		return nil
	}
	r.agent.reply(in, response)
	r.hello = &in.message
	r.opened()
	return nil
}

// openSession sends initialize, and stands in for a server that knows only the stateless revision.
func (r *relay) openSession(ctx context.Context, hello message) (message, error) {
	response, err := r.greet(ctx, hello)
	if err == nil && !response.failed() || r.server == nil || r.server.ended() || ctx.Err() != nil {
		return response, err
	}
	if bridge, ok := r.bridgeToStateless(ctx); ok {
		return success(hello.id, bridge.greeting(hello)), nil
	}
	return response, err
}

// confirmSession ends the handshake. Over HTTP, some stateless servers take initialize and refuse all that follows.
func (r *relay) confirmSession(ctx context.Context, initialized message) {
	if r.server.dialect().notify(initialized) == nil {
		return
	}
	if bridge, ok := r.bridgeToStateless(ctx); ok {
		bridge.listenForChanges()
	}
}

func (r *relay) bridgeToStateless(ctx context.Context) (*statelessServer, bool) {
	discovered, err := r.probe(ctx, r.ownProbe())
	if err != nil || !offersStateless(discovered) {
		return nil, false
	}
	bridge := newStatelessServer(ctx, r.server.wire, r.agent, r.client, discovered.result())
	r.server.speak(bridge)
	return bridge, true
}

// greet sends initialize, to a fresh server if the probe has put an end to this one.
func (r *relay) greet(ctx context.Context, hello message) (message, error) {
	for {
		if err := r.ensureServer(ctx); err != nil {
			return message{}, err
		}
		start := time.Now()
		response, err := roundTrip(ctx, r.server.wire.request, hello)
		if waited := time.Since(start); ctx.Err() != nil && waited > slowStart {
			_ = r.record.failed(fmt.Errorf("had not answered after %s, when the agent went", waited.Round(time.Second))) // nobody is left to tell
		}
		if err == nil || !r.server.probed || ctx.Err() != nil {
			return response, err
		}
		r.disconnect(errStopped)
	}
}

// open makes the server ready for a request that no handshake of the agent's went before:
// the agent is stateless and did not probe, or the server was stopped while it was turned off.
func (r *relay) open(ctx context.Context) error {
	switch {
	case r.server != nil && r.server.open:
		return nil
	case r.hello != nil:
		return r.reopenSession(ctx)
	case r.client.stateless:
		return r.openStateless(ctx)
	default:
		return r.ensureServer(ctx)
	}
}

func (r *relay) reopenSession(ctx context.Context) error {
	response, err := r.openSession(ctx, r.hello.with("id", nil))
	if err == nil {
		err = r.server.refusedHandshake(response)
	}
	if err == nil {
		r.confirmSession(ctx, notification(methodInitialized, nil))
		r.opened()
	}
	return err
}

// openStateless holds a session in the agent's place if the server needs one.
func (r *relay) openStateless(ctx context.Context) error {
	if err := r.ensureServer(ctx); err != nil {
		return err
	}
	if discovered, err := r.probe(ctx, r.ownProbe()); err != nil || !offersStateless(discovered) {
		response, err := r.greet(ctx, sessionHello(r.client))
		if err == nil {
			err = r.server.refusedHandshake(response)
		}
		if err == nil {
			err = r.server.wire.write(notification(methodInitialized, nil))
		}
		if err != nil {
			return err
		}
		r.server.speak(&sessionServer{verbatim: verbatim{r.server.wire, r.agent}})
	}
	r.opened()
	return nil
}

func (r *relay) ensureServer(ctx context.Context) error {
	if r.server != nil {
		return nil
	}
	return r.connect(ctx)
}

func (r *relay) opened() {
	r.server.open = true
	r.record.ready()
}
