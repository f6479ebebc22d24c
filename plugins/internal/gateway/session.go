package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// A sessionServer gives a stateless agent a server that needs a session.
// An agent that probes never needs one: it falls back to the server's revision.
type sessionServer struct {
	verbatim

	mu        sync.Mutex
	listeners []*listener
}

// A listener is an open subscriptions/listen.
type listener struct {
	id     json.RawMessage
	wanted object
}

// sessionHello claims no capabilities. A stateless agent is asked only within
// a result, and a session does not say which request a question belongs to.
func sessionHello(c client) message {
	return notification(methodInitialize, object{
		{"protocolVersion", encode(mcpclient.SessionRevision)},
		{"capabilities", emptyObject},
		{"clientInfo", encode(mcp.Implementation{Name: c.name(), Version: c.info.text("version")})},
	})
}

func (s *sessionServer) request(ctx context.Context, m message, reply replyFunc) {
	if m.method == methodListen {
		s.listen(ctx, m, reply)
		return
	}
	meta := m.meta()
	for _, key := range []string{mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities, metaLogLevel} {
		meta = meta.with(key, nil)
	}
	s.peer.request(ctx, m.withParam("_meta", meta.json()), func(response message, err error) {
		if result := response.result(); !response.failed() {
			if strings.HasSuffix(m.method, "/list") || m.method == "resources/read" {
				result = result.with("ttlMs", encode(0)).with("cacheScope", encode("private"))
			}
			response = response.with("result", completed(result).json())
		}
		reply(response, err)
	})
}

// completed marks a result as final, as the stateless revision requires.
func completed(result object) object { return result.with("resultType", encode("complete")) }

func (s *sessionServer) listen(ctx context.Context, m message, reply replyFunc) {
	l := &listener{m.id, m.params.child("notifications")}
	s.mu.Lock()
	s.listeners = append(s.listeners, l)
	s.mu.Unlock()
	for _, uri := range l.resources() {
		s.peer.request(ctx, notification(methodSubscribe, object{{"uri", encode(uri)}}), ignoreReply)
	}
	s.agent.send(l.tag(notification(methodListening, object{{"notifications", l.wanted.json()}})))
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
		s.mu.Unlock()
		reply(message{}, context.Cause(ctx))
	})
}

func (s *sessionServer) receive(m message) {
	switch {
	case m.isRequest():
		s.decline(m)
	case m.method == methodUpdated || strings.HasSuffix(m.method, "/list_changed"):
		s.mu.Lock()
		listeners := slices.Clone(s.listeners)
		s.mu.Unlock()
		for _, l := range listeners {
			if l.wants(m) {
				s.agent.send(l.tag(m))
			}
		}
	default:
		s.agent.send(m)
	}
}

func (l *listener) resources() []string { return as[[]string](l.wanted.get("resourceSubscriptions")) }

func (l *listener) wants(m message) bool {
	if m.method == methodUpdated {
		return slices.Contains(l.resources(), m.params.text("uri"))
	}
	return slices.ContainsFunc(lists, func(list string) bool {
		return m.method == "notifications/"+list+"/list_changed" && as[bool](l.wanted.get(list+"ListChanged"))
	})
}

func (l *listener) tag(m message) message {
	return m.withParam("_meta", m.meta().with(mcp.MetaKeySubscriptionID, l.id).json())
}
