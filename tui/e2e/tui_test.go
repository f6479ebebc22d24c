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
	"github.com/creack/pty"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

func (term *terminal) resize(width, height int) {
	term.t.Helper()
	term.mu.Lock()
	term.emulator.Resize(width, height)
	term.mu.Unlock()
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatal(err)
	}
}

func (term *terminal) onAlternateScreen() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.IsAltScreen()
}

// quits presses q, and checks that the terminal is left as it was found.
func (term *terminal) quits() {
	term.t.Helper()
	term.press("q")
	term.exits(0)
	term.isRestored()
}

func (term *terminal) isRestored() {
	term.t.Helper()
	if term.onAlternateScreen() || term.emulator.CursorHidden() || !term.echoes() {
		term.t.Errorf("the terminal is not restored: %q", term.raw.String())
	}
}

func TestTUIFirstRunReachesAReadySkillAndServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := startTerminal(t, u.command(), 80, 24)
	term.see("Welcome", "example", "enter add")
	term.press("\r")
	term.see("Added example", "i install")
	term.press("i")
	term.see("Install notes?", "plugrack example-server", "y install")
	term.press("y")
	term.see("installed, ready, 2 tools")
	term.press("ji")
	term.see("Install signed-notes?")
	term.press("y")
	term.see("a value for author", "s set up")
	term.press("s")
	term.see("Set up signed-notes")
	term.press("Acme\r")
	term.see("✓ signed-notes")
	term.press("k\r")
	term.see("✓ take-notes", "✓ notepad")
	term.quits()
	contains(t, u.ok("call", "signed-notes", "add_note", "--args", `{"text": "hi"}`, "--yes"), "hi (Acme)")
}

// The terminal is mute, so a query would also stall the first frame.
func TestTUIAsksTheTerminalNothingAndLeavesTheMouseAlone(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.ok("install", "lint", "--yes")
	s.server.Reset()
	term := s.terminal()
	term.see("lint", "not checked")
	term.press("/li")
	term.see("/ li")
	term.press("\r4")
	term.see("installed 2.0.0")
	term.quits()

	if strings.Contains(s.ok("logs"), "starting") || s.server.Requests() > 0 {
		t.Error("opening the TUI started a server or used the network")
	}
	query, mouse := regexp.MustCompile(`\x1b\][0-9]+;\?|\x1b\[[>=?]?[0-9]*(c|n|\$p)`), regexp.MustCompile(`\x1b\[\?100[0-6]h`)
	if found := query.FindString(term.raw.String()) + mouse.FindString(term.raw.String()); found != "" {
		t.Errorf("it wrote %q", found)
	}
}

func TestTUIKeepsKeysTypedBeforeItsFirstFrame(t *testing.T) {
	t.Parallel()
	term := openShop(t).terminal()
	term.press("2/style")
	term.see("/ style", "Checks the style", "1/1")
}

func TestTUIColoursAndGlyphs(t *testing.T) {
	t.Parallel()
	basicColour, otherColour := regexp.MustCompile(`\x1b\[([0-9]+;)*3[1-6](;[0-9]+)*m`), regexp.MustCompile(`[\[;]([34]8;|[49][0-7]m|10[0-7]m)`)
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
			u.setenv(c.env)
			term := startTerminal(t, u.command(), 120, 32)
			term.see("not checked")
			term.press("r")
			term.see("2 tools")
			term.press("+")
			term.see("Install from a source")
			term.press("\x03")
			term.quits()

			raw := term.raw.String()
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
	u := newUser(t)
	dir := writeFiles(t, t.TempDir(), map[string]string{
		".claude-plugin/plugin.json": `{"name": "wide", "version": "版一二三四五", "description": "日本語 \u001b]0;owned\u0007 \u001b[2J \u202e text"}`,
		".mcp.json":                  `{"mcpServers": {"loud": {"command": "sh", "args": ["-c", "printf '\\033]52;c;eA==\\007\\033[?1049l終わり\\n' >&2; exit 1"]}}}`,
	})
	u.ok("install", dir, "--yes")
	term := startTerminal(t, u.command(), 120, 32)
	term.see("日本語")
	term.press("r")
	term.see("exited 1")
	term.see("Checked just now")

	columns := map[int]bool{}
	for line := range strings.Lines(term.screen()) {
		if before, _, found := strings.Cut(line, "│"); found {
			columns[ansi.StringWidth(before)] = true
		}
	}
	if len(columns) != 1 {
		t.Errorf("the divider is in columns %v:\n%s", columns, term.screen())
	}
	term.press("L")
	term.see("stderr:", "終わり")
	for _, code := range []string{"\x1b]", "\a", "\u202e", "\x1b[?1049l"} {
		if strings.Contains(term.raw.String(), code) {
			t.Errorf("%q reached the terminal", code)
		}
	}
}

func TestTUIResizeLeavesNoDebris(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	term := startTerminal(t, u.command(), 80, 24)
	term.see("notes", "? help")
	before := term.screen()
	term.resize(130, 40)
	term.see("│ notes 1.0.0")
	term.resize(49, 11)
	term.see("needs 50x12")
	term.resize(80, 24)
	waitFor(t, "the screen as it was", func() bool { return term.screen() == before })
}

func TestTUICopiesByOSC52AlsoThroughTmux(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.ok("marketplace", "add", "example")
	u.setenv("TERM=tmux-256color")
	term := u.terminal()
	term.see("No plugin is installed")
	term.press("3y")
	term.see("Copied")
	sequence := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("example")) + "\a"
	contains(t, term.raw.String(), sequence+"\x1bPtmux;\x1b"+sequence)
}

func TestTUISuspendsAndComesBack(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	// Only a shell with job control can stop a program and bring it back.
	shell := exec.CommandContext(t.Context(), "sh", "-m", "-c", `"$0"; echo in the shell; read -r line; fg`, binary(t))
	shell.Env = u.env
	term := startTerminal(t, shell, 80, 24)
	term.see("notes")
	term.press("\x1a")
	term.see("in the shell")
	term.isRestored()
	term.press("\r")
	term.see("1 Installed")
	term.press("4")
	term.see("installed 1.0.0")
	term.quits()
}

// readUntil reads a pty up to some text, and returns the number of bytes.
func readUntil(t testing.TB, line *os.File, text string) int {
	t.Helper()
	var seen []byte
	for buf := make([]byte, 32<<10); !strings.Contains(ansi.Strip(string(seen)), text); {
		n, err := line.Read(buf)
		if seen = append(seen, buf[:n]...); err != nil {
			t.Fatalf("no %q in %q: %v", text, seen, err)
		}
	}
	return len(seen)
}

func TestTUIHandsTheTerminalToGitOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{User: "acme", Password: "hunter2"})
	term := s.terminal()
	term.see("Welcome")
	term.press("+acme/shop\r")
	term.see("needs auth", "s log in")
	if strings.Contains(term.raw.String(), "Username") {
		t.Fatal("git prompted over the screen")
	}
	reachPassword := func() {
		term.press("s")
		waitFor(t, "git's prompt", func() bool { return strings.HasSuffix(term.raw.String(), "': ") })
		term.press("acme\r")
		waitFor(t, "git's second prompt", func() bool {
			return strings.Count(term.raw.String(), "Password") == strings.Count(term.raw.String(), "Username")
		})
		term.waitUntilHidden()
	}
	reachPassword()
	term.press("\x03")
	term.see("Cancelled adding acme/shop", "needs auth")
	reachPassword()
	term.press("hunter2\r")
	term.see("Added shop", "Keeps notes")
	term.quits()
	if strings.Contains(term.raw.String(), "hunter2") {
		t.Error("the password was shown")
	}
}

func TestTUIShowsAnAgentsServerAndAnswersItsCall(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.installAcme(mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}))
	term := u.terminal()
	term.see("not checked")
	agent := shakeHands(t, u.command("mcp", "run", "acme", "db"))
	term.see("1 agent running", "db is running in codex")
	agent.call("write", `{"table": "orders"}`)
	term.see("codex is waiting to run acme/write")
	term.press("p")
	term.see("Allow this call?", "table  orders")
	term.press("y")
	contains(t, agent.receive(), "orders")
	agent.signal(syscall.SIGKILL)
	waitFor(t, "the killed gateway to be noticed", func() bool { return !strings.Contains(term.screen(), "agent running") })
}

func TestTUINamesADamagedStoreAndDoesNotOpen(t *testing.T) {
	t.Parallel()
	u := withExample(t, "notes")
	writeFiles(t, u.store, map[string]string{"state.json": "{"})
	term := u.terminal()
	term.exits(1)
	contains(t, strings.ReplaceAll(term.screen(), "\n", ""), "state.json")
	term.isRestored()
}

func TestTUIHandsTheTerminalToSSHForAHostKey(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	sshd := s.server.SSHD(t)
	s.setenv(sshd.Env()...)
	if err := os.Truncate(sshd.KnownHostsFile, 0); err != nil {
		t.Fatal(err)
	}
	term := s.terminal()
	term.see("Welcome")
	term.press("+" + sshd.URL(s.repo) + "\r")
	term.see("needs auth")
	term.press("s")
	term.see("continue connecting")
	term.press("yes\r")
	term.see("Added shop", "Keeps notes")
	term.quits()
}
