package e2e

import (
	"encoding/base64"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestTUIFirstRunReachesAReadySkillAndServer(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	term := harness.StartTerminal(t, u.Command(), 80, 24)
	term.See("Welcome", "example", "enter add")
	term.Press("\r")
	term.See("Added example", "i install")
	term.Press("i")
	term.See("Install notes?", "plugrack example-server", "y install")
	term.Press("y")
	term.See("installed, ready, 2 tools")
	term.Press("ji")
	term.See("Install signed-notes?")
	term.Press("y")
	term.See("a value for author", "s set up")
	term.Press("s")
	term.See("Set up signed-notes")
	term.Press("Acme\r")
	term.See("✓ signed-notes")
	term.Press("k\r")
	term.See("✓ take-notes", "✓ notepad")
	term.Quits()
	harness.Contains(t, u.OK("call", "signed-notes", "add_note", "--args", `{"text": "hi"}`, "--yes"), "hi (Acme)")
}

// The terminal is mute, so a query would also stall the first frame.
func TestTUIAsksTheTerminalNothingAndLeavesTheMouseAlone(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "lint", "--yes")
	s.server.Reset()
	term := s.Terminal()
	term.See("lint", "not checked")
	term.Press("/li")
	term.See("/ li")
	term.Press("\r4")
	term.See("installed 2.0.0")
	term.Quits()

	if strings.Contains(s.OK("logs"), "starting") || s.server.Requests() > 0 {
		t.Error("opening the TUI started a server or used the network")
	}
	query := regexp.MustCompile(`\x1b\][0-9]+;\?|\x1b\[[>=?]?[0-9]*(c|n|\$p)`)
	mouse := regexp.MustCompile(`\x1b\[\?100[0-6]h`)
	if found := query.FindString(term.Raw.String()) + mouse.FindString(term.Raw.String()); found != "" {
		t.Errorf("it wrote %q", found)
	}
}

func TestTUIKeepsKeysTypedBeforeItsFirstFrame(t *testing.T) {
	t.Parallel()
	term := openShop(t).Terminal()
	term.Press("2/style")
	term.See("/ style", "Checks the style", "1/1")
}

func TestTUIColoursAndGlyphs(t *testing.T) {
	t.Parallel()
	basicColour := regexp.MustCompile(`\x1b\[([0-9]+;)*3[1-6](;[0-9]+)*m`)
	otherColour := regexp.MustCompile(`[\[;]([34]8;|[49][0-7]m|10[0-7]m)`)
	for _, c := range []struct {
		env           string
		colour, ascii bool
	}{
		{"COLORTERM=truecolor", true, false},
		{"TERM=screen", true, false},
		{"NO_COLOR=1", false, false},
		{"LANG=C", true, true},
	} {
		t.Run(c.env, func(t *testing.T) {
			t.Parallel()
			u := withExample(t, "notes")
			u.Setenv(c.env)
			term := harness.StartTerminal(t, u.Command(), 120, 32)
			term.See("not checked")
			term.Press("r")
			term.See("2 tools")
			term.Press("+")
			term.See("Install from a source")
			term.Press("\x03")
			term.Quits()

			raw := term.Raw.String()
			if basicColour.MatchString(raw) != c.colour || otherColour.MatchString(raw) {
				t.Errorf("want colour %v, and none but the terminal's own: %q", c.colour, raw)
			}
			if !strings.Contains(raw, "\x1b[7m") {
				t.Error("the cursor's row is not in reverse video")
			}
			if ascii := !strings.ContainsFunc(raw, func(r rune) bool { return r > '~' }); ascii != c.ascii {
				t.Errorf("want only ASCII %v: %q", c.ascii, raw)
			}
		})
	}
}

func TestTUIShowsForeignTextAsTextInItsColumns(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	dir := harness.WriteFiles(t, t.TempDir(), map[string]string{
		".claude-plugin/plugin.json": `{"name": "wide", "version": "版一二三四五", "description": "日本語 \u001b]0;owned\u0007 \u001b[2J \u202e text"}`,
		".mcp.json":                  `{"mcpServers": {"loud": {"command": "sh", "args": ["-c", "printf '\\033]52;c;eA==\\007\\033[?1049l終わり\\n' >&2; exit 1"]}}}`,
	})
	u.OK("install", dir, "--yes")
	term := harness.StartTerminal(t, u.Command(), 120, 32)
	term.See("日本語")
	term.Press("r")
	term.See("exited 1")
	term.See("Checked just now")

	columns := map[int]bool{}
	for line := range strings.Lines(term.Screen()) {
		if before, _, found := strings.Cut(line, "│"); found {
			columns[ansi.StringWidth(before)] = true
		}
	}
	if len(columns) != 1 {
		t.Errorf("the divider is in columns %v:\n%s", columns, term.Screen())
	}
	term.Press("L")
	term.See("stderr:", "終わり")
	for _, code := range []string{"\x1b]", "\a", "\u202e", "\x1b[?1049l"} {
		if strings.Contains(term.Raw.String(), code) {
			t.Errorf("%q reached the terminal", code)
		}
	}
}

func TestTUIResizeLeavesNoDebris(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	term := harness.StartTerminal(t, u.Command(), 80, 24)
	term.See("notes", "? help")
	before := term.Screen()
	term.Resize(130, 40)
	term.See("│ notes 1.0.0")
	term.Resize(49, 11)
	term.See("needs 50x12")
	term.Resize(80, 24)
	harness.WaitFor(t, "the screen as it was", func() bool { return term.Screen() == before })
}

func TestTUICopiesByOSC52AlsoThroughTmux(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.OK("marketplace", "add", "example")
	u.Setenv("TERM=tmux-256color")
	term := u.Terminal()
	term.See("No plugin is installed")
	term.Press("3y")
	term.See("Copied")
	sequence := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("example")) + "\a"
	harness.Contains(t, term.Raw.String(), sequence+"\x1bPtmux;\x1b"+sequence)
}

func TestTUISuspendsAndComesBack(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	// Only a shell with job control can stop a program and bring it back.
	shell := exec.CommandContext(t.Context(), "sh", "-m", "-c", `"$0"; echo in the shell; read -r line; fg`, harness.Binary(t))
	shell.Env = u.Env
	term := harness.StartTerminal(t, shell, 80, 24)
	term.See("notes")
	term.Press("\x1a")
	term.See("in the shell")
	term.IsRestored()
	term.Press("\r")
	term.See("1 Installed")
	term.Press("4")
	term.See("installed 1.0.0")
	term.Quits()
}

// readUntil reads a pty up to some text, and returns the number of bytes.
func readUntil(t testing.TB, line *os.File, text string) int {
	t.Helper()
	var seen []byte
	for buf := make([]byte, 32<<10); !strings.Contains(ansi.Strip(string(seen)), text); {
		n, err := line.Read(buf)
		seen = append(seen, buf[:n]...)
		if err != nil {
			t.Fatalf("no %q in %q: %v", text, seen, err)
		}
	}
	return len(seen)
}

func TestTUIHandsTheTerminalToGitOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{User: "acme", Password: "hunter2"})
	term := s.Terminal()
	term.See("Welcome")
	term.Press("+acme/shop\r")
	term.See("needs auth", "s log in")
	if strings.Contains(term.Raw.String(), "Username") {
		t.Fatal("git prompted over the screen")
	}
	reachPassword := func() {
		term.Press("s")
		harness.WaitFor(t, "git's prompt", func() bool { return strings.HasSuffix(term.Raw.String(), "': ") })
		term.Press("acme\r")
		harness.WaitFor(t, "git's second prompt", func() bool {
			return strings.Count(term.Raw.String(), "Password") == strings.Count(term.Raw.String(), "Username")
		})
		term.WaitUntilHidden()
	}
	reachPassword()
	term.Press("\x03")
	term.See("Cancelled adding acme/shop", "needs auth")
	reachPassword()
	term.Press("hunter2\r")
	term.See("Added shop", "Keeps notes")
	term.Quits()
	if strings.Contains(term.Raw.String(), "hunter2") {
		t.Error("the password was shown")
	}
}

func TestTUIShowsAnAgentsServerAndAnswersItsCall(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}))
	term := u.Terminal()
	term.See("not checked")
	agent := shakeHands(t, u.Command("mcp", "run", "acme", "db"))
	term.See("1 agent running", "db is running in codex")
	agent.call("write", `{"table": "orders"}`)
	term.See("codex is waiting to run acme/write")
	term.Press("p")
	term.See("Allow this call?", "table  orders")
	term.Press("y")
	harness.Contains(t, agent.receive(), "orders")
	agent.Signal(syscall.SIGKILL)
	harness.WaitFor(t, "the killed gateway to be noticed", func() bool { return !strings.Contains(term.Screen(), "agent running") })
}

func TestTUINamesADamagedStoreAndDoesNotOpen(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	harness.WriteFiles(t, u.Store, map[string]string{"state.json": "{"})
	term := u.Terminal()
	term.Exits(1)
	harness.Contains(t, strings.ReplaceAll(term.Screen(), "\n", ""), "state.json")
	term.IsRestored()
}

func TestTUIHandsTheTerminalToSSHForAHostKey(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	sshd := s.server.SSHD(t)
	s.Setenv(sshd.Env()...)
	if err := os.Truncate(sshd.KnownHostsFile, 0); err != nil {
		t.Fatal(err)
	}
	term := s.Terminal()
	term.See("Welcome")
	term.Press("+" + sshd.URL(s.repo) + "\r")
	term.See("needs auth")
	term.Press("s")
	term.See("continue connecting")
	term.Press("yes\r")
	term.See("Added shop", "Keeps notes")
	term.Quits()
}
