package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// installMCP installs the plugin pg, which is only this .mcp.json.
func installMCP(u *harness.User, config string) {
	u.T.Helper()
	u.OK("install", "--yes", harness.WriteFiles(u.T, filepath.Join(u.Dir, "pg"), map[string]string{".mcp.json": config}))
}

func TestExampleNeedsNoOtherProgram(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Setenv("PATH=" + u.Bin)
	u.OK("marketplace", "add", "example")
	u.OK("install", "--yes", "notes", "signed-notes")
	got := harness.RunJSON[[]reportJSON](u, "status")
	notes := got[0]
	signed := got[1]
	if notes.Skills[0].State != "ready" || notes.MCPServers[0].Tools != 2 ||
		signed.MCPServers[0].State != "needs-setup" || len(notes.Diagnostics)+len(signed.Diagnostics) > 0 {
		t.Fatalf("got %+v", got)
	}
	// As a Windows editor saves it.
	if r := u.Pipe("\ufeffAcme\r\n", "set", "signed-notes", "author"); r.Code != 0 {
		t.Fatal(r)
	}
	u.OK("status")
	harness.Contains(t, u.OK("call", "signed-notes", "add_note", "--args", `{"text":"ship it"}`, "--yes"), "ship it (Acme)")
}

func TestServerGetsNoTerminal(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installMCP(u, `{"db": {"command": "sh", "args": ["-c", "(: </dev/tty) 2>/dev/null && exit 10; exit 20"]}}`)
	term := u.Terminal("status")
	term.See("exited 20")
	term.Exits(1)
}

func TestHangUpDuringACheckStopsEveryServer(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	pids := filepath.Join(u.Dir, "pids")
	u.Setenv(mcptest.PIDFileVariable + "=" + pids)
	installMCP(u, mcptest.Config(map[string]mcptest.Mode{"a": mcptest.Hang, "b": mcptest.Hang}))
	status := u.Start("status")
	harness.WaitFor(t, "both servers", func() bool { return len(mcptest.PIDs(pids)) == 2 })
	version, err := filepath.EvalSymlinks(filepath.Join(u.Store, "plugins", "pg"))
	if err != nil {
		t.Fatal(err)
	}
	u.OK("remove", "--yes", "pg")
	if _, err := os.Stat(filepath.Join(version, ".mcp.json")); err != nil {
		t.Errorf("running servers lost their files: %v", err)
	}
	status.Signal(syscall.SIGHUP)
	status.Wait()
	harness.WaitFor(t, "the servers to end", func() bool { return !slices.ContainsFunc(mcptest.PIDs(pids), mcptest.Alive) })
}

func TestLoginByCallbackAndByPaste(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installMCP(u, fmt.Sprintf(`{"api": {"url": %q}}`, mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect).URL))
	link := regexp.MustCompile(`(http://\S+/authorize\S+)\n`)
	for _, paste := range []bool{false, true} {
		u.Fails(4, "wants a login", "status")
		cmd := u.Command("login", "pg")
		stdin, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		login := harness.Start(t, cmd)
		harness.WaitFor(t, "the link", func() bool { return link.MatchString(login.Stderr.String()) })
		address, err := mcptest.BrowseElsewhere(link.FindStringSubmatch(login.Stderr.String())[1])
		if err != nil {
			t.Fatal(err)
		}
		if paste {
			_, err = fmt.Fprintln(stdin, address)
		} else {
			err = mcptest.Browse(address)
		}
		if r := login.Wait(); err != nil || r.Code != 0 {
			t.Fatal(err, r)
		}
		if shown := u.OK("status", "--json") + u.OK("logs"); strings.Contains(shown, "access-") {
			t.Errorf("a token shows in %s", shown)
		}
		u.OK("logout", "pg")
	}
}
