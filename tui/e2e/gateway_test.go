package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// installAcme installs a plugin named acme with this .mcp.json.
func installAcme(u *harness.User, servers string, flags ...string) {
	u.T.Helper()
	dir := harness.WriteFiles(u.T, u.T.TempDir(), map[string]string{".claude-plugin/plugin.json": `{"name":"acme"}`, ".mcp.json": servers})
	u.OK(append([]string{"install", dir, "--yes"}, flags...)...)
}

// A wireClient speaks MCP, a line at a time, to a process.
type wireClient struct {
	*harness.Process
	in  io.WriteCloser
	out *os.File
	buf *bufio.Reader
}

// shakeHands starts cmd and opens a session with it.
func shakeHands(t testing.TB, cmd *exec.Cmd) *wireClient {
	t.Helper()
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, childOut, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdout = childOut
	c := &wireClient{harness.Start(t, cmd), in, out, bufio.NewReader(out)}
	_ = childOut.Close()
	t.Cleanup(c.hangUp)
	c.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"codex-mcp-client","version":"1"}}`)
	harness.Contains(t, c.receive(), "serverInfo")
	c.send(`"method":"notifications/initialized"`)
	return c
}

func (c *wireClient) hangUp() {
	_ = c.in.Close()
	_ = c.out.Close()
}

func (c *wireClient) send(members string) {
	if _, err := io.WriteString(c.in, `{"jsonrpc":"2.0",`+members+"}\n"); err != nil {
		c.T.Fatal(err, c.Wait())
	}
}

func (c *wireClient) receive() string {
	line, err := c.buf.ReadString('\n')
	if err != nil {
		c.T.Fatal(err, c.Wait())
	}
	return line
}

func (c *wireClient) call(tool, arguments string) {
	c.send(fmt.Sprintf(`"id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}`, tool, arguments))
}

type waitingCall struct {
	ID, Agent, Folder, Tool string
	Arguments               json.RawMessage
}

func waitingCalls(u *harness.User, n int) (calls []waitingCall) {
	u.T.Helper()
	harness.WaitFor(u.T, fmt.Sprint(n, " waiting calls"), func() bool {
		calls = harness.RunJSON[[]waitingCall](u, "approvals")
		return len(calls) == n
	})
	return calls
}

func TestGatewayCallWaitsForAnotherTerminal(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}))
	agent := shakeHands(t, u.Command("mcp", "run", "acme", "db"))

	agent.call("write", `{"row":9007199254740993,"note":"a`+"\u202e\U000e0041"+`"}`)
	call := waitingCalls(u, 1)[0]
	harness.Contains(t, u.OK("approvals"), `"note":"a\u202e\udb40\udc41"`)
	if call.Agent != "codex" || call.Folder != u.Dir || call.Tool != "write" {
		t.Errorf("the call is %+v", call)
	}
	harness.Contains(t, string(call.Arguments), "9007199254740993")
	u.OK("approvals", "allow", call.ID)
	harness.Contains(t, agent.receive(), "9007199254740993")
	u.Fails(1, "no such call is waiting", "approvals", "allow", call.ID)

	u.OK("policy", "acme/db/write", "deny")
	agent.call("write", `{}`)
	harness.Contains(t, agent.receive(), "denies it")
	u.Fails(1, "denies it", "call", "acme", "write", "--yes")
	log := u.OK("logs")
	harness.Contains(t, log, "write is waiting for you", "write allowed by the user", "write did not run")
	if strings.Contains(log, "9007199254740993") {
		t.Errorf("the log holds an argument:\n%s", log)
	}
}

func TestGatewayTakesTheServersGroupAlong(t *testing.T) {
	for name, leave := range map[string]func(*wireClient){
		"the agent goes": (*wireClient).hangUp,
		"the agent goes before a reply": func(c *wireClient) {
			_ = c.out.Close()
			c.send(`"id":2,"method":"ping"`)
			c.hangUp()
		},
		"terminated": func(c *wireClient) { c.Signal(syscall.SIGTERM) },
		"killed":     func(c *wireClient) { c.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := harness.NewUser(t)
			pidFile := filepath.Join(u.Dir, "pids")
			u.Setenv(mcptest.PIDFileVariable + "=" + pidFile)
			installAcme(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Grandchild}))
			agent := shakeHands(t, u.Command("mcp", "run", "acme", "db"))
			agent.call("write", `{}`)
			waitingCalls(u, 1)
			harness.WaitFor(t, "the grandchild", func() bool { return len(mcptest.PIDs(pidFile)) == 2 })
			u.OK("status")
			if len(mcptest.PIDs(pidFile)) != 2 {
				t.Error("status started a second copy of the server")
			}

			leave(agent)
			agent.Wait()
			harness.WaitFor(t, "the group to go", func() bool { return !slices.ContainsFunc(mcptest.PIDs(pidFile), mcptest.Alive) })
			waitingCalls(u, 0)
			u.OK("list")
			if log := u.OK("logs"); strings.Contains(log, "the gateway was killed") != (name == "killed") {
				t.Errorf("the log is:\n%s", log)
			}
		})
	}
}

func TestGatewayServesUnrulyServers(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	servers := map[string]mcptest.Mode{}
	for _, mode := range []mcptest.Mode{mcptest.Banner, mcptest.Flood, mcptest.IgnoreProbe, mcptest.DieOnProbe, mcptest.NewOnly} {
		servers[string(mode)] = mode
	}
	installAcme(u, mcptest.Config(servers), "--allow-tools")
	// As any MCP client would start them: with the printed command, and no other environment.
	config := harness.RunJSON[struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}](u, "mcp", "config")
	for name := range servers {
		entry := config.MCPServers["acme-"+name]
		cmd := exec.CommandContext(t.Context(), entry.Command, entry.Args...)
		cmd.Env = []string{"PLUGRACK_HOME=" + entry.Env["PLUGRACK_HOME"]}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "editor"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
		if err != nil {
			t.Fatal(name, err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "write"})
		if err != nil || result.IsError {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
		if err := session.Close(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGatewayRefusesADisabledPlugin(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}), "--disabled")
	u.Fails(1, "plugrack enable acme", "mcp", "run", "acme", "db")
	u.Fails(1, `did you mean "db"?`, "mcp", "run", "acme", "dbs")
	u.Fails(1, "plugrack enable acme", "call", "acme", "echo")
}

func TestCuresWorkForAServerWithAnyName(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	const server = "io.acme/Acme DB"
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{server: mcptest.Good}))
	if err := os.Symlink(harness.Binary(t), filepath.Join(u.Bin, "plugrack")); err != nil {
		t.Fatal(err)
	}
	paste := func(command string) {
		t.Helper()
		shell := exec.CommandContext(t.Context(), "sh", "-c", command)
		shell.Env = u.Env
		if r := harness.Start(t, shell).Wait(); r.Code != 0 {
			t.Fatal(r)
		}
	}
	harness.Contains(t, u.OK("mcp", "config"), `"acme-io-acme-Acme-DB"`)

	u.OK("policy", "acme/"+server, "deny")
	_, cure, _ := strings.Cut(u.Fails(1, "a server rule denies it", "call", "acme", "write", "--yes").Stderr, "with: ")
	paste(cure)

	u.OK("disable", "acme/"+server)
	_, cure, _ = strings.Cut(u.Fails(1, "is disabled", "call", "acme", "write", "--yes").Stderr, "; ")
	paste(strings.TrimSuffix(cure, " turns it on\n"))
	u.OK("call", "acme/"+server, "write", "--yes")
}
