package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// slowStart is a wait after which an agent that goes has probably given up on the server.
const slowStart = 5 * time.Second

// discover passes on the agent's probe. Whatever an old server makes of it,
// the agent gets the error after which it falls back to initialize.
func (r *relay) discover(ctx context.Context, in *incoming) error {
	if err := r.ensureServer(ctx); err != nil {
		return err
	}
	response, err := r.server.Discover(ctx, in.Message)
	if mcpclient.IsDenied(err) {
		err = r.record.failed(err) // an agent that knows no initialize hears it only now
	}
	if err != nil {
		response = jsonrpc.Failure(in.ID, jsonrpc.CodeMethodNotFound, err)
	}
	if ctx.Err() == nil {
		r.keepHandshake(in.Message, response)
	}
	r.agent.reply(in, promiseChanges(response, toolsList))
	if r.server.IsOpen() {
		r.opened(ctx, nil)
	}
	return nil
}

// initialize passes on the agent's handshake, and keeps it for a restart of the server.
func (r *relay) initialize(ctx context.Context, in *incoming) error {
	if err := r.ensureServer(ctx); err != nil {
		return err
	}
	defer r.noteSlowStart(ctx, time.Now())
	defer r.limitStart()()
	response, err := r.server.Initialize(ctx, in.Message)
	if refused, ok := errors.AsType[*mcpclient.RefusedError](err); ok {
		_ = r.fault(r.record.failed(err)) // the agent gets the server's own words
		r.replay.drop()
		r.agent.reply(in, refused.Response)
		return nil
	}
	if err != nil {
		return err
	}
	r.keepHandshake(in.Message, response)
	r.agent.reply(in, promiseChanges(response, toolsList))
	r.hello = &in.Message
	r.opened(ctx, nil)
	return nil
}

// open makes the server ready for a request that no handshake with it went before: the agent is stateless
// and did not probe, the server was stopped while it was turned off, or a standby has answered so far.
func (r *relay) open(ctx context.Context, firstCall <-chan struct{}) error {
	err := r.ensureServer(ctx)
	if err != nil || r.server.IsOpen() {
		return err
	}
	defer r.noteSlowStart(ctx, time.Now())
	defer r.limitStart()()
	switch {
	case r.hello != nil:
		var result rawjson.Object
		result, err = r.server.Open(ctx, *r.hello)
		if err == nil {
			r.keepHandshake(*r.hello, jsonrpc.Success(r.hello.ID, result.JSON()))
		}
	case r.client.Stateless:
		err = r.server.OpenStateless(ctx, r.client.Identity)
	default:
		return nil // the server judges a request that comes before initialize
	}
	if err == nil {
		r.opened(ctx, firstCall)
	}
	return err
}

func (r *relay) keepHandshake(request, response jsonrpc.Message) {
	r.record.instructions.Store(int64(len(response.Result().Text("instructions"))))
	r.replay.observeHandshake(response)
	r.replay.keep(request, response)
}

func (r *relay) opened(ctx context.Context, firstCall <-chan struct{}) {
	r.record.ready()
	if r.standby != nil {
		r.leaveStandby(ctx, firstCall)
	}
}

// limitStart stops the server if its handshake takes longer than its plugin allows.
func (r *relay) limitStart() (done func()) {
	limit := r.Terms().StartupTimeout
	if limit == 0 && r.standby != nil {
		limit = lateStartLimit
	}
	if limit == 0 {
		return func() {}
	}
	s := r.server
	timer := time.AfterFunc(limit, func() { s.Close(fmt.Errorf("had not started after its time limit of %s", limit)) })
	return func() { timer.Stop() }
}

func (r *relay) noteSlowStart(ctx context.Context, start time.Time) {
	if waited := time.Since(start); ctx.Err() != nil && waited > slowStart {
		_ = r.record.failed(fmt.Errorf("had not answered after %s, when the agent went", waited.Round(time.Second))) // nobody is left to tell
	}
}
