package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const noteURI = "file:///note"

var anyObject = json.RawMessage(`{"type":"object"}`)

// sdkServer has a tool that reports progress and asks the user for a name.
func sdkServer(revisions ...string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "acme", Version: "1"}, &mcp.ServerOptions{
		SupportedProtocolVersions: revisions,
		SubscribeHandler:          func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler:        func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	server.AddTool(&mcp.Tool{Name: "greet", InputSchema: anyObject}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if given, ok := req.Params.InputResponses["name"].(*mcp.ElicitResult); ok {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint("hello ", given.Content["name"])}}}, nil
		}
		err := req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1})
		schema := json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"name": &mcp.ElicitParams{Message: "Who?", RequestedSchema: schema}}}, err
	})
	server.AddResource(&mcp.Resource{Name: "note", URI: noteURI}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: noteURI, Text: "buy milk"}}}, nil
	})
	return server
}

func refuseInitialize(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method == mcpclient.MethodInitialize {
			return nil, errors.New("this server holds no sessions")
		}
		return next(ctx, method, req)
	}
}

func (r *rig) serveLocally(server *mcp.Server) {
	r.Launch = func() (mcpclient.Spec, error) {
		return mcpclient.Spec{Local: func(context.Context) (*mcp.Server, error) { return server, nil }}, nil
	}
}

func (r *rig) serveHTTP(transport mcpclient.Transport, handler http.Handler) {
	site := httptest.NewServer(handler)
	r.Cleanup(site.Close)
	r.Launch = func() (mcpclient.Spec, error) { return mcpclient.Spec{Transport: transport, URL: site.URL}, nil }
}

func TestEveryRevisionOnEitherSide(t *testing.T) {
	servers := map[string]func(*rig) *mcp.Server{
		"old":  func(r *rig) *mcp.Server { s := sdkServer("2025-06-18"); r.serveLocally(s); return s },
		"both": func(r *rig) *mcp.Server { s := sdkServer(); r.serveLocally(s); return s },
		"stateless": func(r *rig) *mcp.Server {
			s := sdkServer(mcpclient.StatelessRevision)
			s.AddReceivingMiddleware(refuseInitialize)
			r.serveLocally(s)
			return s
		},
		"http session": func(r *rig) *mcp.Server {
			s := sdkServer()
			r.serveHTTP(mcpclient.StreamableHTTP, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil))
			return s
		},
		"http stateless": func(r *rig) *mcp.Server {
			s := sdkServer(mcpclient.StatelessRevision)
			options := &mcp.StreamableHTTPOptions{Stateless: true}
			r.serveHTTP(mcpclient.StreamableHTTP, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, options))
			return s
		},
		"sse": func(r *rig) *mcp.Server {
			s := sdkServer()
			r.serveHTTP(mcpclient.SSE, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s }, nil))
			return s
		},
	}
	for name, serve := range servers {
		for _, revision := range []string{"2025-06-18", mcpclient.SessionRevision, mcpclient.StatelessRevision} {
			t.Run(name+" server/"+revision+" agent", func(t *testing.T) {
				r := newRig(t, "")
				r.useEverything(serve(r), revision)
			})
		}
	}
}

// useEverything drives server through the gateway with the SDK's client.
func (r *rig) useEverything(server *mcp.Server, revision string) {
	var approvals, progress, changes, updates atomic.Int32
	client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			if req.Params.Message == "Who?" {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Acme"}}, nil
			}
			approvals.Add(1)
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"answer": "once"}}, nil
		},
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress.Add(1) },
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { changes.Add(1) },
		ResourceUpdatedHandler:      func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updates.Add(1) },
	})
	in, out, _ := r.pipes()
	ctx, cancel := context.WithTimeout(r.Context(), waitLimit)
	defer cancel()
	session, err := client.Connect(ctx, &mcp.IOTransport{Reader: out, Writer: in}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	r.must(err)
	defer session.Close()
	if info := session.InitializeResult().ServerInfo; info == nil || info.Name != "acme" {
		r.Errorf("the server is %+v", info)
	}

	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "greet", Meta: mcp.Meta{"progressToken": "p"}})
	r.must(err)
	r.contains(string(rawjson.Encode(result)), "hello Acme")
	if n := approvals.Load(); n != 1 {
		r.Errorf("the user was asked %d times", n)
	}
	r.waitFor("progress", func() bool { return progress.Load() == 1 })

	note, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: noteURI})
	r.must(err)
	r.contains(string(rawjson.Encode(note)), "buy milk")
	r.must(session.Subscribe(ctx, &mcp.SubscribeParams{URI: noteURI}))
	r.waitFor("a resource update", func() bool {
		r.must(server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: noteURI}))
		return updates.Load() > 0
	})
	server.AddTool(&mcp.Tool{Name: "new", InputSchema: anyObject}, nil)
	r.waitFor("a list change", func() bool { return changes.Load() > 0 })
}

func TestStatelessAgentThatNeverProbesReachesAnOldServer(t *testing.T) {
	r := newRig(t, "")
	server := sdkServer("2025-06-18")
	r.serveLocally(server)
	a := r.start()
	request := func(method, params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%[1]q,"method":%[1]q,"params":{%s%s}}`, method, params, statelessMeta)
	}
	r.contains(a.ask(request(mcpclient.MethodListTools, "")), `"greet"`, `"resultType":"complete"`, `"ttlMs":0`)
	r.contains(a.ask(request(mcpclient.MethodListen, `"notifications":{"toolsListChanged":true},`)), mcpclient.MethodListening)
	server.AddTool(&mcp.Tool{Name: "new", InputSchema: anyObject}, nil)
	r.contains(a.hear(), mcpclient.MethodToolsChanged, `subscriptionId":"subscriptions/listen"`)
}

func TestRemoteFaultLeavesTheGatewayRunning(t *testing.T) {
	r := newRig(t, "")
	server := sdkServer()
	var locked atomic.Bool
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	r.serveHTTP(mcpclient.StreamableHTTP, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if locked.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	a := r.session("editor", noForms)
	a.sync()
	locked.Store(true)
	r.contains(a.ask(listRequest), "wants a login")
	r.contains(r.state().Error, "wants a login")
	locked.Store(false)
	r.contains(a.ask(listRequest), `"greet"`)
	if s := r.state(); s.Error != "" || !s.Live {
		t.Errorf("state %+v", s)
	}
}
