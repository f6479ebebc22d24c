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
)

// installMCP installs the plugin pg, which is only this .mcp.json.
func (u *user) installMCP(config string) {
	u.t.Helper()
	u.ok("install", "--yes", writeFiles(u.t, filepath.Join(u.dir, "pg"), map[string]string{".mcp.json": config}))
}

func TestExampleNeedsNoOtherProgram(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.setenv("PATH=" + u.bin)
	u.ok("marketplace", "add", "example")
	u.ok("install", "--yes", "notes", "signed-notes")
	got := runJSON[[]report](u, "status")
	if notes, signed := got[0], got[1]; notes.Skills[0].State != "ready" || notes.MCPServers[0].Tools != 2 ||
		signed.MCPServers[0].State != "needs-setup" || len(notes.Diagnostics)+len(signed.Diagnostics) > 0 {
		t.Fatalf("got %+v", got)
	}
	// As a Windows editor saves it.
	if r := u.pipe("\ufeffAcme\r\n", "set", "signed-notes", "author"); r.code != 0 {
		t.Fatal(r)
	}
	u.ok("status")
	contains(t, u.ok("call", "signed-notes", "add_note", "--args", `{"text":"ship it"}`, "--yes"), "ship it (Acme)")
}

func TestServerGetsNoTerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.installMCP(`{"db": {"command": "sh", "args": ["-c", "(: </dev/tty) 2>/dev/null && exit 10; exit 20"]}}`)
	term := u.terminal("status")
	term.see("exited 20")
	term.exits(1)
}

func TestHangUpDuringACheckStopsEveryServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	pids := filepath.Join(u.dir, "pids")
	u.setenv(mcptest.PIDFileVariable + "=" + pids)
	u.installMCP(mcptest.Config(map[string]mcptest.Mode{"a": mcptest.Hang, "b": mcptest.Hang}))
	status := u.start("status")
	waitFor(t, "both servers", func() bool { return len(mcptest.PIDs(pids)) == 2 })
	version, err := filepath.EvalSymlinks(filepath.Join(u.store, "plugins", "pg"))
	if err != nil {
		t.Fatal(err)
	}
	u.ok("remove", "--yes", "pg")
	if _, err := os.Stat(filepath.Join(version, ".mcp.json")); err != nil {
		t.Errorf("running servers lost their files: %v", err)
	}
	status.signal(syscall.SIGHUP)
	status.wait()
	waitFor(t, "the servers to end", func() bool { return !slices.ContainsFunc(mcptest.PIDs(pids), mcptest.Alive) })
}

func TestLoginByCallbackAndByPaste(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.installMCP(fmt.Sprintf(`{"api": {"url": %q}}`, mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect).URL))
	link := regexp.MustCompile(`(http://\S+/authorize\S+)\n`)
	for _, paste := range []bool{false, true} {
		u.fails(4, "wants a login", "status")
		cmd := u.command("login", "pg")
		stdin, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		login := start(t, cmd)
		waitFor(t, "the link", func() bool { return link.MatchString(login.stderr.String()) })
		address, err := mcptest.BrowseElsewhere(link.FindStringSubmatch(login.stderr.String())[1])
		if err != nil {
			t.Fatal(err)
		}
		if paste {
			_, err = fmt.Fprintln(stdin, address)
		} else {
			err = mcptest.Browse(address)
		}
		if r := login.wait(); err != nil || r.code != 0 {
			t.Fatal(err, r)
		}
		if shown := u.ok("status", "--json") + u.ok("logs"); strings.Contains(shown, "access-") {
			t.Errorf("a token shows in %s", shown)
		}
		u.ok("logout", "pg")
	}
}
