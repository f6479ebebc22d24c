package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

// lateStartLimit stands in for the agent's own limit on a start, which is over by the first use.
const lateStartLimit = 2 * time.Minute

// A standby is what the gateway has said in the place of a server that it has not started yet.
type standby struct {
	lists     []toldList
	level     *jsonrpc.Message // the agent's last logging/setLevel
	listeners []*incoming      // its subscriptions to changes of the lists
}

// A toldList is a page of a list as the agent has it.
type toldList struct {
	request jsonrpc.Message
	digest  string
}

// mayStandBy reports whether the server's start can wait for a request that needs it.
func (r *relay) mayStandBy() bool {
	terms := r.Terms()
	if !terms.Replayable || terms.Eager || r.Board.LastState(terms.Refs[0]).State.NeedsUser() {
		return false
	}
	spec, err := r.Launch()
	if err != nil {
		return false // the start reports it
	}
	r.replay.open(terms.Refs[0], spec, r.Project)
	return r.replay.usable()
}

// answerInStandby deals with a request that needs no server, and reports whether it was one.
func (r *relay) answerInStandby(in *incoming) bool {
	switch in.Method {
	case mcpclient.MethodPing:
		r.agent.reply(in, jsonrpc.Success(in.ID, nil))
		return true
	case mcpclient.MethodListen:
		return r.holdSubscription(in)
	case mcpclient.MethodCallTool:
		return r.refuseDenied(in)
	}
	if in.Method == mcpclient.MethodInitialize && r.hello != nil {
		return false // the server judges a second one
	}
	response, found := r.replay.find(in.Message)
	if !found {
		return false
	}
	if listOf[in.Method] != "" {
		r.standby.lists = slices.DeleteFunc(r.standby.lists, func(told toldList) bool {
			return told.request.Method == in.Method && told.request.Params.Text("cursor") == in.Params.Text("cursor")
		})
		r.standby.lists = append(r.standby.lists, toldList{request: in.Message, digest: answerOf(response).digest()})
	}
	switch in.Method {
	case mcpclient.MethodInitialize:
		r.hello = &in.Message
		response = promiseChanges(response, allLists...)
	case mcpclient.MethodDiscover:
		response = promiseChanges(response, allLists...)
	case methodSetLevel:
		r.standby.level = &in.Message
	case mcpclient.MethodListTools:
		r.catalog.learn(in.Params.Text("cursor"), response.Result())
		response = r.offered(response)
	}
	r.record.idle()
	r.agent.reply(in, response)
	return true
}

var allLists = []string{toolsList, "prompts", "resources"}

// holdSubscription acknowledges a subscription to changes of the lists, of which a server that does not run has none.
func (r *relay) holdSubscription(in *incoming) bool {
	wanted := in.Params.Child("notifications")
	for _, member := range wanted {
		isList := slices.ContainsFunc(allLists, func(list string) bool { return member.Key == list+"ListChanged" })
		if !isList && string(member.Value) != "[]" {
			return false
		}
	}
	r.standby.listeners = append(r.standby.listeners, in)
	ack := jsonrpc.Notification(mcpclient.MethodListening, rawjson.Object{{Key: "notifications", Value: wanted.JSON()}})
	r.agent.send(mcpclient.OnSubscription(ack, in.ID))
	r.agent.acknowledged.Store(jsonrpc.IDKey(in.ID), true)
	return true
}

func (r *relay) refuseDenied(in *incoming) bool {
	tool, _ := r.catalog.lookup(in.Params.Text("name"))
	ruling, err := r.decide(tool)
	if ruling.Rule != policy.Deny {
		return false
	}
	c := r.newCall(in)
	c.tool = tool
	c.scope.Tool = tool.Name
	r.refuse(c, err)
	return true
}

// leaveStandby brings a server that has just shaken hands up to date with what the agent has asked for.
// Its lists are compared only after the call that started it, if one did, so that the call does not wait for them.
func (r *relay) leaveStandby(ctx context.Context, firstCall <-chan struct{}) {
	told := r.standby
	s := r.server
	stateless := r.client.Stateless
	r.standby = nil
	if told.level != nil {
		s.Request(ctx, told.level.With("id", nil), func(response jsonrpc.Message, err error) {
			if err == nil {
				r.replay.keep(*told.level, response)
			}
		})
	}
	for _, in := range told.listeners {
		if in.ctx.Err() == nil {
			r.relayRequest(in)
		}
	}
	if len(told.lists) == 0 {
		return
	}
	if firstCall != nil {
		r.agent.owed.Add(1) // a script that has ended its input still leaves a fresh record
	}
	r.calls.Go(func() {
		if firstCall != nil {
			defer r.agent.owed.Done()
			<-firstCall
		}
		for _, list := range r.changedLists(ctx, s, told.lists) {
			r.record.listChanged(list)
			r.agent.announceChange(list, stateless)
		}
	})
}

// changedLists asks the server for each page that the agent has, and names the lists that differ.
func (r *relay) changedLists(ctx context.Context, s *server, pages []toldList) []string {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var changed []string
	for _, page := range pages {
		response, err := jsonrpc.RoundTrip(ctx, r.sender(s), page.request.With("id", nil))
		if errors.Is(err, context.Canceled) || s.Err() != nil {
			break
		}
		list := listOf[page.request.Method]
		if answerOf(response).digest() != page.digest && !slices.Contains(changed, list) {
			changed = append(changed, list)
		}
	}
	return changed
}
