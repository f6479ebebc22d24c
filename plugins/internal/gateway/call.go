package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

// A call is a tools/call on its way through the rules.
type call struct {
	in     *incoming
	out    jsonrpc.Message // as the server is to get it
	tool   policy.Tool
	scope  policy.Scope // in the plugin whose rule decided
	client client
	server *server
}

// call holds a tool call to the rules. Nothing of it reaches the server before they allow it.
// The first call is the one that has started it.
func (r *relay) call(ctx context.Context, in *incoming, first bool) {
	c := r.newCall(in)
	if !r.unwrap(c) {
		return
	}
	name := c.out.Params.Text("name")
	c.tool = policy.Tool{Name: name}
	if !first || !r.allowsUnseen(c.tool) {
		c.tool = r.findTool(in.ctx, name)
	}
	c.scope.Tool = c.tool.Name
	if c.tool.Name != name {
		c.out = c.out.WithParam("name", rawjson.Encode(c.tool.Name))
	}
	if state := in.Params.Text("requestState"); strings.HasPrefix(state, jsonrpc.OwnPrefix) {
		r.resume(c, state)
		return
	}
	decision, err := r.decide(c.tool)
	if err == nil {
		c.scope = decision.Owners[0].Scope(c.tool.Name)
	}
	switch {
	case err != nil:
		r.refuse(c, err)
	case decision.Rule == policy.Allow:
		r.forward(c, verdict{by: string(decision.Basis)})
	default:
		r.ask(ctx, c, decision)
	}
}

func (r *relay) newCall(in *incoming) *call {
	return &call{in: in, out: in.Message, scope: r.Terms().Guard.Owners[0].Scope(""), client: r.client, server: r.server}
}

// allowsUnseen reports whether a tool may run whatever its definition is, so that it need not be listed first.
func (r *relay) allowsUnseen(tool policy.Tool) bool {
	ruling, err := r.decide(tool)
	return err == nil && ruling.Rule == policy.Allow && r.MaxToolName == 0
}

// decide applies the plugin's filter and the user's rules as they are now. A denial is an error.
func (r *relay) decide(tool policy.Tool) (policy.Ruling, error) {
	terms := r.Terms()
	if terms.filtersOut(tool) {
		return policy.Ruling{}, fault.Disabled.Errorf("its plugin leaves this tool out")
	}
	judge, err := terms.Guard.Read()
	if err != nil {
		return policy.Ruling{}, err
	}
	ruling := judge.Decide(tool)
	if ruling.Rule == policy.Deny {
		scope := ruling.Owners[0].Scope(tool.Name)
		return ruling, fault.Disabled.Errorf("a %s denies it", ruling.Basis).With(fault.ChangeRule, scope.String(), string(policy.Ask))
	}
	return ruling, nil
}

// A verdict ends the wait of a call.
type verdict struct {
	refusal error
	by      string // what allowed it
}

const byUser = "the user"

// conclude acts on a verdict that took time, in which the rules may have changed.
func (r *relay) conclude(c *call, v verdict) {
	if v.refusal == nil {
		v.refusal = r.Admit()
	}
	if v.refusal == nil {
		_, v.refusal = r.decide(c.tool)
	}
	if v.refusal != nil {
		r.refuse(c, v.refusal)
		return
	}
	r.forward(c, v)
}

func (r *relay) forward(c *call, v verdict) {
	if c.in.ctx.Err() != nil {
		return
	}
	start := time.Now()
	r.replay.noteCall()
	r.calls.Add(1)
	ctx, cancel := r.limitCall(c.in.ctx)
	c.server.Request(ctx, c.out, func(response jsonrpc.Message, err error) {
		defer r.calls.Done()
		defer cancel()
		result := response.Result()
		if mcpclient.NeedsInput(result) && v.by == byUser {
			// The call will come again, and the user has answered for all of it.
			state := r.rounds.hold(c, r.ApprovalTimeout, round{state: result.Get("requestState")})
			response = response.With("result", result.With("requestState", rawjson.Encode(state)).JSON())
		}
		var failure string
		if c.in.ctx.Err() != nil {
			failure = "cancelled"
		} else if response.Failed() || rawjson.As[bool](result.Get("isError")) {
			failure = "failed" // in no more words: a server's error may quote the arguments
		}
		if err == nil && response.Failed() {
			_ = r.fault(fmt.Errorf("%s failed: %s", c.scope, c.server.ErrorText(response))) // the agent gets the server's own words
		}
		r.record.called(c.tool.Name, v.by, failure, time.Since(start))
		if errors.Is(err, errCallTimeout) {
			r.agent.fail(c.in, r.fault(fmt.Errorf("%s %w", c.scope, err))) // the server may be sound
			return
		}
		r.pass(c.in, response, err)
	})
}

var errCallTimeout = errors.New("gave no result within its time limit")

// limitCall applies the time limit that the server's plugin declares.
func (r *relay) limitCall(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := r.Terms().ToolTimeout
	if limit == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w of %s", errCallTimeout, limit))
}

// refuse answers with a result, not an error, so that the model reads the reason and can pass it on.
func (r *relay) refuse(c *call, reason error) {
	reason = fault.Worded(reason)
	r.record.refused(c.tool.Name, reason)
	reason = r.fault(fmt.Errorf("%s did not run: %w", c.scope, reason))
	if c.in.Params.Get("task") != nil {
		// The agent expects a task, which a result cannot stand in for.
		r.agent.reply(c.in, jsonrpc.Failure(c.in.ID, jsonrpc.CodeInvalidRequest, reason))
		return
	}
	text := rawjson.Object{{Key: "type", Value: rawjson.Encode("text")}, {Key: "text", Value: rawjson.Encode("plugrack: " + reason.Error())}}
	result := rawjson.Object{{Key: "content", Value: rawjson.Array([][]byte{text.JSON()})}, {Key: "isError", Value: rawjson.Encode(true)}}
	if c.client.Stateless {
		result = mcpclient.Completed(result)
	}
	r.agent.reply(c.in, jsonrpc.Success(c.in.ID, result.JSON()))
}

// resume takes up a stateless call that has come again with the state it was given.
func (r *relay) resume(c *call, state string) {
	held, ok := r.rounds.take(c, state)
	if !ok {
		stale := errors.New("its approval was not issued for this call, is used up or has expired, so make the call again")
		r.refuse(c, fault.With(stale, fault.AllowTool.Of(c.scope.String())))
		return
	}
	// Arguments with one digest can still differ for a server, as in a repeated key.
	c.out = c.out.WithParam("arguments", held.arguments).WithParam("requestState", held.state)
	if held.inquiry == nil {
		r.conclude(c, verdict{by: byUser})
		return
	}
	c.out = c.out.WithParam("inputResponses", held.inputs)
	r.applyFormAnswer(held.inquiry, c.client, c.in.Params.Child("inputResponses").Child(inputKey))
	r.calls.Go(func() { r.await(c, held.inquiry) })
}

func (c *call) arguments() json.RawMessage {
	if arguments := c.out.Params.Get("arguments"); arguments != nil {
		return arguments
	}
	return json.RawMessage(`{}`)
}
