package mcpclient

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// sessionBridge gives a stateless host a server that needs a session.
// A host that probes never needs one: it falls back to the server's revision.
type sessionBridge struct {
	verbatim

	mu        sync.Mutex
	listeners []*listener
}

// A listener is an open subscriptions/listen.
type listener struct {
	id     json.RawMessage
	wanted rawjson.Object
}

func (s *sessionBridge) request(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
	if m.Method == MethodListen {
		s.listen(ctx, m, reply)
		return
	}
	meta := m.Meta()
	for _, key := range []string{mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities, metaLogLevel} {
		meta = meta.With(key, nil)
	}
	s.server.Request(ctx, m.WithParam("_meta", meta.JSON()), func(response jsonrpc.Message, err error) {
		if result := response.Result(); !response.Failed() {
			if strings.HasSuffix(m.Method, "/list") || m.Method == "resources/read" {
				result = result.With("ttlMs", rawjson.Encode(0)).With("cacheScope", rawjson.Encode("private"))
			}
			response = response.With("result", Completed(result).JSON())
		}
		reply(response, err)
	})
}

func (s *sessionBridge) listen(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
	l := &listener{m.ID, m.Params.Child("notifications")}
	s.mu.Lock()
	s.listeners = append(s.listeners, l)
	s.mu.Unlock()
	for _, uri := range l.resources() {
		s.server.Request(ctx, jsonrpc.Notification(methodSubscribe, rawjson.Object{{Key: "uri", Value: rawjson.Encode(uri)}}), ignoreReply)
	}
	s.verbatim.receive(l.tag(jsonrpc.Notification(MethodListening, rawjson.Object{{Key: "notifications", Value: l.wanted.JSON()}})))
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
		s.mu.Unlock()
		reply(jsonrpc.Message{}, context.Cause(ctx))
	})
}

func (s *sessionBridge) receive(m jsonrpc.Message) {
	switch {
	case m.IsRequest():
		// The server may read no more until its output is taken.
		go func() { _ = s.server.Send(decline(m)) }()
	case m.Method == methodUpdated || strings.HasSuffix(m.Method, "/list_changed"):
		s.mu.Lock()
		listeners := slices.Clone(s.listeners)
		s.mu.Unlock()
		for _, l := range listeners {
			if l.wants(m) {
				s.verbatim.receive(l.tag(m))
			}
		}
	default:
		s.verbatim.receive(m)
	}
}

func (l *listener) resources() []string {
	return rawjson.As[[]string](l.wanted.Get("resourceSubscriptions"))
}

func (l *listener) wants(m jsonrpc.Message) bool {
	if m.Method == methodUpdated {
		return slices.Contains(l.resources(), m.Params.Text("uri"))
	}
	return slices.ContainsFunc(lists, func(list string) bool {
		return m.Method == "notifications/"+list+"/list_changed" && rawjson.As[bool](l.wanted.Get(list+"ListChanged"))
	})
}

func (l *listener) tag(m jsonrpc.Message) jsonrpc.Message {
	return OnSubscription(m, l.id)
}

// OnSubscription marks a notification as part of the subscriptions/listen request with this id.
func OnSubscription(m jsonrpc.Message, id json.RawMessage) jsonrpc.Message {
	return m.WithParam("_meta", m.Meta().With(mcp.MetaKeySubscriptionID, id).JSON())
}
