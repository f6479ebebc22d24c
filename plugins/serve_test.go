package plugins_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/serve"
)

// installAcme installs a plugin named acme from a new folder.
func (w *world) installAcme(config string) {
	w.t.Helper()
	w.install(w.folder("acme", map[string]string{".claude-plugin/plugin.json": `{"name":"acme"}`, ".mcp.json": config}))
}

func oneGoodServer() string { return mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}) }

// throughGateway connects to acme/db as an agent that offers no forms.
func (w *world) throughGateway() (*mcp.ClientSession, error) {
	gatewayIn, agentOut := io.Pipe()
	agentIn, gatewayOut := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = w.Servers.RunGateway(w.t.Context(), "acme", "db", gatewayIn, gatewayOut, serve.GatewayOptions{}) // the agent is told the same
		_ = gatewayOut.Close()
	}()
	w.t.Cleanup(func() { <-done })
	client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, nil)
	return client.Connect(w.t.Context(), &mcp.IOTransport{Reader: agentIn, Writer: agentOut}, nil)
}

func TestRunningGatewayFollowsTheStore(t *testing.T) {
	w := newWorld(t)
	w.installAcme(oneGoodServer())
	session, err := w.throughGateway()
	w.must(err)
	echo := func() error {
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo"})
		return err
	}
	for _, ref := range []string{"acme", "acme/db"} {
		w.turn(ref, false)
		w.explains(echo(), "plugrack enable "+ref+" turns it on")
		w.turn(ref, true)
		w.must(echo())
	}
	_, err = w.Policy.SetRule(policy.Scope{Plugin: "acme"}, policy.Allow)
	w.must(err)
	w.remove("acme", false)
	w.explains(echo(), `unknown plugin "acme"`)

	w.installAcme(oneGoodServer())
	w.explains(echo(), "another plugin has taken the name acme")
	if rules, err := w.Policy.Rules(); len(rules) > 0 || err != nil {
		t.Errorf("a namesake has the rules %v, %v", rules, err)
	}
}

func TestGatewayTellsTheAgentTheCure(t *testing.T) {
	remote := mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect)
	for server, want := range map[string][2]string{
		`{"command":"true","env":{"KEY":"${ACME_UNSET_KEY}"}}`: {"needs-setup", "plugrack set acme ACME_UNSET_KEY"},
		`{"type":"http","url":"` + remote.URL + `"}`:           {"needs-auth", "plugrack login acme/db"},
	} {
		w := newWorld(t)
		w.installAcme(`{"mcpServers":{"db":` + server + `}}`)
		_, err := w.throughGateway()
		w.explains(err, want[1])
		w.says(string(w.report("acme").MCPServers[0].State), want[0])

		_, err = w.Servers.Call(t.Context(), serve.CallRequest{Plugin: "acme", Tool: "echo"})
		w.explains(err, want[1])
		if errors.Is(err, oauth.ErrNeedsLogin) != (want[0] == "needs-auth") {
			t.Errorf("%s: Call returned %v", want[0], err)
		}
	}
}

func TestCallGoesByTheRules(t *testing.T) {
	w := newWorld(t)
	w.installAcme(oneGoodServer())
	errNoConsent := errors.New("no consent")
	call := func(tool, arguments string, answer policy.Answer, refusal error) (serve.CallResult, error) {
		return w.Servers.Call(t.Context(), serve.CallRequest{
			Plugin: "acme", Tool: tool, Arguments: json.RawMessage(arguments),
			Confirm: func(policy.Approval) (policy.Answer, error) { return answer, refusal },
		})
	}

	result, err := call("echo", "{\n  \"n\": 9007199254740993\n}\n", "", errNoConsent)
	w.must(err)
	w.says(result.Text(), "9007199254740993")
	if _, err := call("write", "", "", errNoConsent); !errors.Is(err, errNoConsent) {
		t.Errorf("with no consent: %v", err)
	}
	_, err = call("write", "", policy.No, nil)
	w.explains(err, "the user said no")
	_, err = call("wrte", "", policy.Once, nil)
	w.refuses(err, fault.Unknown, `"write"`)
	for _, arguments := range []string{`[1]`, `{"a":`, `{},"name":"write"`} {
		_, err = call("echo", arguments, policy.Once, nil)
		w.refuses(err, fault.Invalid)
	}

	_, err = call("write", "", policy.AlwaysTool, nil)
	w.must(err)
	_, err = call("write", "", "", errNoConsent)
	w.must(err)
	// The digest must be the same for a definition that a check has cached.
	_, err = w.status(t.Context())
	w.must(err)
	tools, err := w.Policy.ServerTools("acme", "db")
	w.must(err)
	i := slices.IndexFunc(tools, func(tool policy.ServerTool) bool { return tool.Name == "write" })
	if i < 0 || tools[i].Decision != (policy.Decision{Rule: policy.Allow, Basis: policy.ByTool}) {
		t.Errorf("the tools are %+v", tools)
	}

	notices, err := w.Policy.SetRule(policy.Scope{Plugin: "acme", Server: "db", Tool: "ecko"}, policy.Deny)
	if err != nil || len(notices) != 1 {
		t.Fatalf("a mistyped rule gave %v, %v", notices, err)
	}
	w.says(notices[0].Text, `did you mean "echo"?`)
}

func TestCallEndsWithItsContext(t *testing.T) {
	w := newWorld(t)
	w.installAcme(oneGoodServer())
	_, err := w.Policy.SetRule(policy.Scope{Plugin: "acme"}, policy.Ask)
	w.must(err)
	ctx, cancel := context.WithCancel(t.Context())
	_, err = w.Servers.Call(ctx, serve.CallRequest{Plugin: "acme", Tool: "wait", Confirm: func(policy.Approval) (policy.Answer, error) {
		cancel()
		return policy.Once, nil
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPluginWithSeveralServers(t *testing.T) {
	w := newWorld(t)
	w.installAcme(mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good, "web": mcptest.NewOnly, "down": mcptest.Crash}))
	call := func(plugin string) error {
		_, err := w.Servers.Call(t.Context(), serve.CallRequest{Plugin: plugin, Tool: "echo"})
		return err
	}
	w.refuses(call("acme"), fault.Ambiguous, "db, web", "acme/db")
	w.must(call("acme/db"))
	w.explains(call("acme/down"), mcptest.CrashMessage)
	w.turn("acme/db", false)
	w.must(call("acme"))

	withLauncher, err := plugins.Open(plugins.Options{Home: w.Home(), Executable: "/bin/sh"})
	w.must(err)
	defer withLauncher.Close()
	config, err := withLauncher.Servers.Config()
	w.must(err)
	names := slices.Sorted(maps.Keys(config.Servers))
	web := config.Servers["acme-web"]
	if !slices.Equal(names, []string{"acme-down", "acme-web"}) || !slices.Equal(web.Args, []string{"mcp", "run", "acme", "web"}) {
		t.Errorf("the config is %+v", config)
	}
}

func TestAServerNamedLikeAFlagIsNoFlagInTheConfig(t *testing.T) {
	w := newAgentWorld(t)
	w.installFolder("acme", map[string]string{".mcp.json": `{"-y": {"command": "serve"}}`})
	config, err := w.Servers.Config()
	w.must(err)
	commands := slices.Collect(maps.Values(config.Servers))
	if len(commands) != 1 || !slices.Equal(commands[0].Args, []string{"mcp", "run", "--", "acme", "-y"}) {
		t.Errorf("the config is %+v", config)
	}
}
