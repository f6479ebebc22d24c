package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// maxRounds bounds how often one request may come back for more input.
const maxRounds = 10

// A statelessServer gives an agent that expects a session a server that has none.
type statelessServer struct {
	lifetime   context.Context
	wire       *peer
	agent      *agent
	discovered object

	mu            sync.Mutex
	meta          object
	subscriptions map[string]context.CancelFunc // by resource
}

func newStatelessServer(lifetime context.Context, wire *peer, a *agent, c client, discovered object) *statelessServer {
	return &statelessServer{
		lifetime: lifetime, wire: wire, agent: a, discovered: discovered,
		meta: c.meta(), subscriptions: map[string]context.CancelFunc{},
	}
}

// greeting is the result of initialize, made from that of server/discover.
func (s *statelessServer) greeting(hello message) json.RawMessage {
	info := s.discovered.child("_meta").get(mcp.MetaKeyServerInfo)
	if info == nil {
		info = json.RawMessage(`{"name":"server","version":""}`)
	}
	return object{
		{"protocolVersion", encode(min(hello.params.text("protocolVersion"), mcpclient.SessionRevision))},
		{"capabilities", s.discovered.child("capabilities").json()},
		{"serverInfo", info},
	}.with("instructions", s.discovered.get("instructions")).json()
}

func (s *statelessServer) request(ctx context.Context, m message, reply replyFunc) {
	switch m.method {
	case methodPing:
	case "logging/setLevel":
		s.mu.Lock()
		s.meta = s.meta.with(metaLogLevel, m.params.get("level"))
		s.mu.Unlock()
	case methodSubscribe:
		s.subscribe(m.params.text("uri"))
	case methodUnsubscribe:
		s.replaceSubscription(m.params.text("uri"), nil)
	default:
		s.exchange(ctx, s.introduce(m), 1, reply)
		return
	}
	reply(success(m.id, emptyObject), nil)
}

// introduce adds to a request what the agent said once, in initialize.
func (s *statelessServer) introduce(m message) message {
	s.mu.Lock()
	defer s.mu.Unlock()
	meta := m.meta()
	for _, field := range s.meta {
		meta = meta.with(field.key, field.value)
	}
	return m.withParam("_meta", meta.json())
}

// exchange turns a result that asks for input into requests to the agent, and then tries again.
func (s *statelessServer) exchange(ctx context.Context, m message, round int, reply replyFunc) {
	s.wire.request(ctx, m, func(response message, err error) {
		result := response.result()
		if !needsInput(result) {
			reply(response, err)
			return
		}
		go func() {
			inputs, err := s.gather(ctx, result.child("inputRequests"))
			if err == nil && round == maxRounds {
				err = fmt.Errorf("the server still asks for input after %d rounds", maxRounds)
			}
			if err != nil {
				reply(message{}, err)
				return
			}
			retry := m.with("id", nil).withParam("inputResponses", inputs.json()).withParam("requestState", result.get("requestState"))
			s.exchange(ctx, retry, round+1, func(response message, err error) { reply(response.with("id", m.id), err) })
		}()
	})
}

func (s *statelessServer) gather(ctx context.Context, requests object) (object, error) {
	var inputs object
	for _, wanted := range requests {
		request := asObject(wanted.value)
		response, err := roundTrip(ctx, s.agent.request, notification(request.text("method"), request.child("params")))
		if err != nil {
			return nil, err
		}
		if response.failed() {
			return nil, fmt.Errorf("the agent refused the server's %s", request.text("method"))
		}
		inputs = inputs.with(wanted.key, response.fields.get("result"))
	}
	return inputs, nil
}

func (s *statelessServer) subscribe(uri string) {
	ctx, cancel := context.WithCancel(s.lifetime)
	s.replaceSubscription(uri, cancel)
	s.listen(ctx, object{{"resourceSubscriptions", encode([]string{uri})}})
}

func (s *statelessServer) replaceSubscription(uri string, cancel context.CancelFunc) {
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

func (s *statelessServer) listen(ctx context.Context, wanted object) {
	s.wire.request(ctx, s.introduce(notification(methodListen, object{{"notifications", wanted.json()}})), ignoreReply)
}

// listenForChanges asks for what a session hears unasked.
func (s *statelessServer) listenForChanges() {
	var wanted object
	for _, list := range lists {
		if as[bool](s.discovered.child("capabilities").child(list).get("listChanged")) {
			wanted = wanted.with(list+"ListChanged", encode(true))
		}
	}
	if wanted != nil {
		s.listen(s.lifetime, wanted)
	}
}

func (s *statelessServer) notify(m message) error {
	switch m.method {
	case methodInitialized:
		s.listenForChanges()
	case "notifications/roots/list_changed": // the server asks for the roots each time
	default:
		return s.wire.write(m)
	}
	return nil
}

func (s *statelessServer) receive(m message) {
	if m.method != methodListening {
		s.agent.send(m)
	}
}

// lists are the things whose change a server can announce.
var lists = []string{"tools", "prompts", "resources"}
