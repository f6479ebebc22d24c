package gateway

import (
	"context"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// handle deals with one message. An error ends the gateway.
func (r *relay) handle(ctx context.Context, in *incoming) error {
	if !in.IsRequest() {
		r.notify(ctx, in.Message)
		return nil
	}
	if id, introduced := mcpclient.IdentityOf(in.Message); introduced {
		r.client = client{Identity: id, connectedAs: r.Agent}
		r.record.setAgent(r.client.name())
	}
	r.requested = r.requested || in.Method != mcpclient.MethodDiscover
	if err := r.admit(); err != nil {
		r.agent.fail(in, r.fault(err))
		return nil
	}
	err := r.dispatch(ctx, in)
	if isRefusal(err) && ctx.Err() == nil {
		r.agent.fail(in, r.fault(err)) // it was turned off during its start
		return nil
	}
	return err
}

// dispatch is where each request arrives once it is admitted.
func (r *relay) dispatch(ctx context.Context, in *incoming) error {
	if r.standby != nil && r.server == nil {
		if r.answerInStandby(in) {
			return nil
		}
		r.record.startsFor(in.Method)
	}
	switch {
	case in.Method == mcpclient.MethodDiscover:
		return r.discover(ctx, in)
	case in.Method == mcpclient.MethodInitialize && r.hello == nil:
		return r.initialize(ctx, in)
	case in.Method == mcpclient.MethodCallTool:
		first := r.standby != nil
		err := r.open(ctx, in.ctx.Done())
		if err == nil {
			r.call(ctx, in, first)
		}
		return err
	}
	err := r.open(ctx, nil)
	if err == nil {
		r.relayRequest(in)
	}
	return err
}

// relayRequest passes on a request that no rule applies to.
func (r *relay) relayRequest(in *incoming) {
	r.sender(r.server)(in.ctx, in.Message, func(response jsonrpc.Message, err error) {
		if in.Method == mcpclient.MethodListTools {
			response = r.offered(response)
		}
		r.pass(in, response, err)
	})
}

// sender sends requests to s, and learns from each response before anyone acts on it.
func (r *relay) sender(s *server) jsonrpc.RequestFunc {
	return func(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
		s.Request(ctx, m, func(response jsonrpc.Message, err error) {
			if err == nil {
				r.replay.keep(m, response)
			}
			if err == nil && m.Method == mcpclient.MethodListTools && !response.Failed() {
				r.learnTools(m, response)
			}
			reply(response, err)
		})
	}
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
	case in.Method == mcpclient.MethodListen && r.Terms().Replayable:
		r.agent.fail(in, err) // it ends with a local server, and serverFault judges that
	default:
		r.agent.fail(in, r.fault(r.record.failed(err)))
	}
}
