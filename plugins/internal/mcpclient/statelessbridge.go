package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// maxRounds bounds how often one request may come back for more input.
const maxRounds = 10

// statelessBridge gives a host that expects a session a server that has none.
type statelessBridge struct {
	verbatim
	lifetime   context.Context
	discovered rawjson.Object

	mu            sync.Mutex
	meta          rawjson.Object
	subscriptions map[string]context.CancelFunc // by resource
}

func newStatelessBridge(l *link, host *jsonrpc.Peer, id Identity, discovered rawjson.Object) *statelessBridge {
	return &statelessBridge{
		verbatim:      verbatim{l.peer, host},
		lifetime:      l.life,
		discovered:    discovered,
		meta:          id.Meta(),
		subscriptions: map[string]context.CancelFunc{},
	}
}

// initializeResult is the result of initialize, made from that of server/discover.
func (s *statelessBridge) initializeResult(hello jsonrpc.Message) json.RawMessage {
	info := s.discovered.Child("_meta").Get(mcp.MetaKeyServerInfo)
	if info == nil {
		info = json.RawMessage(`{"name":"server","version":""}`)
	}
	return rawjson.Object{
		{Key: "protocolVersion", Value: rawjson.Encode(min(hello.Params.Text("protocolVersion"), SessionRevision))},
		{Key: "capabilities", Value: s.discovered.Child("capabilities").JSON()},
		{Key: "serverInfo", Value: info},
	}.With("instructions", s.discovered.Get("instructions")).JSON()
}

func (s *statelessBridge) request(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
	switch m.Method {
	case MethodPing:
	case "logging/setLevel":
		s.mu.Lock()
		s.meta = s.meta.With(metaLogLevel, m.Params.Get("level"))
		s.mu.Unlock()
	case methodSubscribe:
		s.subscribe(m.Params.Text("uri"))
	case methodUnsubscribe:
		s.replaceSubscription(m.Params.Text("uri"), nil)
	default:
		s.exchange(ctx, s.introduce(m), 1, reply)
		return
	}
	reply(jsonrpc.Success(m.ID, nil), nil)
}

// introduce adds to a request what the host said once, in initialize.
func (s *statelessBridge) introduce(m jsonrpc.Message) jsonrpc.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	meta := m.Meta()
	for _, field := range s.meta {
		meta = meta.With(field.Key, field.Value)
	}
	return m.WithParam("_meta", meta.JSON())
}

// exchange turns a result that asks for input into requests to the host, and then tries again.
func (s *statelessBridge) exchange(ctx context.Context, m jsonrpc.Message, round int, reply jsonrpc.ReplyFunc) {
	s.server.Request(ctx, m, func(response jsonrpc.Message, err error) {
		result := response.Result()
		if !NeedsInput(result) {
			reply(response, err)
			return
		}
		go func() {
			inputs, err := s.gather(ctx, result.Child("inputRequests"))
			if err == nil && round == maxRounds {
				err = fmt.Errorf("the server still asks for input after %d rounds", maxRounds)
			}
			if err != nil {
				reply(jsonrpc.Message{}, err)
				return
			}
			retry := m.With("id", nil).WithParam("inputResponses", inputs.JSON()).WithParam("requestState", result.Get("requestState"))
			s.exchange(ctx, retry, round+1, func(response jsonrpc.Message, err error) { reply(response.With("id", m.ID), err) })
		}()
	})
}

func (s *statelessBridge) gather(ctx context.Context, requests rawjson.Object) (rawjson.Object, error) {
	var inputs rawjson.Object
	for _, wanted := range requests {
		request := rawjson.AsObject(wanted.Value)
		response, err := jsonrpc.RoundTrip(ctx, s.host.Request, jsonrpc.Notification(request.Text("method"), request.Child("params")))
		if err != nil {
			return nil, err
		}
		if response.Failed() {
			return nil, fmt.Errorf("the agent refused the server's %s", request.Text("method"))
		}
		inputs = inputs.With(wanted.Key, response.Fields.Get("result"))
	}
	return inputs, nil
}

func (s *statelessBridge) subscribe(uri string) {
	ctx, cancel := context.WithCancel(s.lifetime)
	s.replaceSubscription(uri, cancel)
	s.listen(ctx, rawjson.Object{{Key: "resourceSubscriptions", Value: rawjson.Encode([]string{uri})}})
}

func (s *statelessBridge) replaceSubscription(uri string, cancel context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.subscriptions[uri]; old != nil {
		old()
		delete(s.subscriptions, uri)
	}
	if cancel != nil {
		s.subscriptions[uri] = cancel
	}
}

func (s *statelessBridge) listen(ctx context.Context, wanted rawjson.Object) {
	s.server.Request(ctx, s.introduce(jsonrpc.Notification(MethodListen, rawjson.Object{{Key: "notifications", Value: wanted.JSON()}})), ignoreReply)
}

// listenForChanges asks for what a session hears unasked.
func (s *statelessBridge) listenForChanges() {
	var wanted rawjson.Object
	for _, list := range lists {
		if rawjson.As[bool](s.discovered.Child("capabilities").Child(list).Get("listChanged")) {
			wanted = wanted.With(list+"ListChanged", rawjson.Encode(true))
		}
	}
	if wanted != nil {
		s.listen(s.lifetime, wanted)
	}
}

func (s *statelessBridge) notify(m jsonrpc.Message) error {
	switch m.Method {
	case MethodInitialized:
		s.listenForChanges()
	case "notifications/roots/list_changed": // the server asks for the roots each time
	default:
		return s.server.Send(m)
	}
	return nil
}

func (s *statelessBridge) receive(m jsonrpc.Message) {
	if m.Method != MethodListening {
		s.verbatim.receive(m)
	}
}

// lists are the things whose change a server can announce.
var lists = []string{"tools", "prompts", "resources"}

func ignoreReply(jsonrpc.Message, error) {}
