package mcpclient_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

func TestStatelessServerThatWantsALoginGetsOne(t *testing.T) {
	authority := mcptest.NewAuthority(t)
	refuseInitialize := mcptest.Intercept(func(w http.ResponseWriter, _ *http.Request, method string) bool {
		if method == mcpclient.MethodInitialize {
			http.Error(w, "this server holds no sessions", http.StatusBadRequest)
		}
		return method == mcpclient.MethodInitialize
	})
	spec := remote(mcptest.Stateless, mcptest.Serve(t, mcptest.Stateless, authority.Protect, refuseInitialize).URL)
	spec.OAuth.TokenFile = filepath.Join(t.TempDir(), "login.json")
	wantNeedsAuth(t, spec)
	c := dial(t, spec)
	_, probeErr := c.Discover(limited(t), c.parse(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{`+newMeta+`}}}`))
	openErr := c.OpenStateless(limited(t), mcpclient.Identity{Stateless: true})
	if !mcpclient.IsDenied(probeErr) || !mcpclient.IsDenied(openErr) {
		t.Errorf("a stateless host gets %v, or with no probe %v", probeErr, openErr)
	}
	logIn(t, spec, byPaste)
	if got := wantReady(t, spec).Protocol; got != mcpclient.StatelessRevision {
		t.Errorf("spoke %s", got)
	}
}

func TestCheckTakesAnyRevisionThatTheGatewayWouldPassOn(t *testing.T) {
	spec := shell(`read -r hello; id=${hello##*'"id":'}
		printf '{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2024-10-07","capabilities":{}}}\n' "${id%\}}"; cat >/dev/null`)
	result, err := mcpclient.Check(limited(t), spec)
	if err != nil || result.Protocol != "2024-10-07" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestURLOfAnSSEServerNeedsNoType(t *testing.T) {
	spec := remote(mcptest.Sessions, mcptest.Serve(t, mcptest.LegacySSE).URL)
	wantReady(t, spec)
	c := dial(t, spec)
	if err := c.OpenStateless(limited(t), mcpclient.Identity{Stateless: true}); err != nil {
		t.Fatal(err)
	}
	wantText(t, c.ask(call("echo", `{"n":1}`, newMeta)), `"structuredContent":{"n":1}`)
}

func TestOwnHostOffersItsFolderAsTheRoot(t *testing.T) {
	request := client{t: t}.parse(`{"jsonrpc":"2.0","id":1,"method":"roots/list"}`)
	for folder, want := range map[string]string{"/src/my app": `[{"name":"my app","uri":"file:///src/my%20app"}]`, "": `[]`} {
		if got := string(mcpclient.OwnAnswer(request, folder).Result().Get("roots")); got != want {
			t.Errorf("%q: got %s, want %s", folder, got, want)
		}
	}
}
