package mcpclient

import (
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Up to SessionRevision a connection starts with initialize. From
// StatelessRevision on, each request says in its _meta who sends it.
const (
	SessionRevision   = "2025-11-25"
	StatelessRevision = "2026-07-28"
)

// The methods that plugrack looks into. All others pass unread.
const (
	MethodDiscover     = "server/discover"
	MethodInitialize   = "initialize"
	MethodInitialized  = "notifications/initialized"
	MethodListTools    = "tools/list"
	MethodCallTool     = "tools/call"
	MethodToolsChanged = "notifications/tools/list_changed"
	MethodElicit       = "elicitation/create"
	MethodListen       = "subscriptions/listen"
	MethodListening    = "notifications/subscriptions/acknowledged"
	MethodPing         = "ping"

	methodListRoots   = "roots/list"
	methodSubscribe   = "resources/subscribe"
	methodUnsubscribe = "resources/unsubscribe"
	methodUpdated     = "notifications/resources/updated"
)

const metaLogLevel = mcp.MetaKeyLogLevel //nolint:staticcheck // older agents still set a level

// Identity is who a host says it is, and what it says it can do.
type Identity struct {
	Info         rawjson.Object
	Capabilities rawjson.Object
	Stateless    bool
}

// IdentityOf reads the introduction that an initialize or any stateless request carries.
func IdentityOf(m jsonrpc.Message) (id Identity, introduced bool) {
	if m.Method == MethodInitialize {
		return Identity{Info: m.Params.Child("clientInfo"), Capabilities: m.Params.Child("capabilities")}, true
	}
	if revisionOf(m) < StatelessRevision {
		return Identity{}, false
	}
	meta := m.Meta()
	return Identity{Info: meta.Child(mcp.MetaKeyClientInfo), Capabilities: meta.Child(mcp.MetaKeyClientCapabilities), Stateless: true}, true
}

func revisionOf(m jsonrpc.Message) string { return m.Meta().Text(mcp.MetaKeyProtocolVersion) }

// Meta introduces the host in a stateless request.
func (id Identity) Meta() rawjson.Object {
	meta := rawjson.Object{
		{Key: mcp.MetaKeyProtocolVersion, Value: rawjson.Encode(StatelessRevision)},
		{Key: mcp.MetaKeyClientCapabilities, Value: id.Capabilities.JSON()},
	}
	if id.Info != nil {
		meta = meta.With(mcp.MetaKeyClientInfo, id.Info.JSON())
	}
	return meta
}

// hello is the initialize request of a host with this identity.
func (id Identity) hello() jsonrpc.Message {
	info := rawjson.Encode(mcp.Implementation{Name: "plugrack", Version: "1"})
	if id.Info != nil {
		info = id.Info.JSON()
	}
	return jsonrpc.Notification(MethodInitialize, rawjson.Object{
		{Key: "protocolVersion", Value: rawjson.Encode(SessionRevision)},
		{Key: "capabilities", Value: id.Capabilities.JSON()},
		{Key: "clientInfo", Value: info},
	})
}

// OwnHello is the initialize request of plugrack as a host in its own right. See [OwnAnswer].
func OwnHello() jsonrpc.Message {
	return Identity{Capabilities: rawjson.Object{{Key: "roots", Value: json.RawMessage(`{}`)}}}.hello()
}

// OwnAnswer is plugrack's own response to a server's request. It offers folder, if there is one, as the only root.
func OwnAnswer(request jsonrpc.Message, folder string) jsonrpc.Message {
	if request.Method != methodListRoots {
		return decline(request)
	}
	var roots []json.RawMessage
	if folder != "" {
		uri := url.URL{Scheme: "file", Path: folder}
		roots = append(roots, rawjson.Encode(map[string]string{"uri": uri.String(), "name": filepath.Base(folder)}))
	}
	return jsonrpc.Success(request.ID, rawjson.Object{{Key: "roots", Value: rawjson.Array(roots)}}.JSON())
}

// decline answers a server's request for a host that claims no capabilities.
func decline(request jsonrpc.Message) jsonrpc.Message {
	if request.Method == MethodPing {
		return jsonrpc.Success(request.ID, nil)
	}
	return jsonrpc.Failure(request.ID, jsonrpc.CodeMethodNotFound, errors.New("this client takes no such request"))
}

// NeedsInput reports whether a stateless result asks for input, and for its request to come again.
func NeedsInput(result rawjson.Object) bool { return result.Text("resultType") == "input_required" }

// Completed marks a result as final, as the stateless revision requires.
func Completed(result rawjson.Object) rawjson.Object {
	return result.With("resultType", rawjson.Encode("complete"))
}
