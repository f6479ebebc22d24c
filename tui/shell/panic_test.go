package shell

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
)

const panicVariable = "TUI_TEST_PANIC_IN"

// A faultyPage panics where it is told to.
type faultyPage struct {
	shell *Shell
	where string
}

func (p *faultyPage) Actions() []keys.Action { return nil }

func (p *faultyPage) Lines(int, int) []string {
	if p.where == "view" {
		panic("a fault in the view")
	}
	return nil
}

func (p *faultyPage) Refresh() tea.Cmd {
	return p.shell.Background(func(context.Context) (FollowUp, error) {
		switch p.where {
		case "work":
			panic("a fault in the work")
		case "goroutine":
			go panic("a fault in the goroutine")
		}
		return Effect(func() {
			if p.where == "update" {
				panic("a fault in the update")
			}
		}), nil
	})
}

// runFaulty is the child process of the test below.
func runFaulty(t *testing.T, where string) {
	s := New(t.Context(), Options{Theme: style.New(style.Options{}), Terminal: os.Stdout, Now: time.Now})
	s.SetTabs(Tab{Key: keys.Installed, Page: &faultyPage{s, where}})
	t.Fatal(s.Run())
}

func TestPanicRestoresTheTerminalAndStaysReadable(t *testing.T) {
	if where := os.Getenv(panicVariable); where != "" {
		runFaulty(t, where)
	}
	for _, where := range []string{"view", "update", "work", "goroutine"} {
		// The shell notes the modes as it would find them at its prompt, and then keeps the terminal open.
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `"$0" -test.run "$1"; stty -a >"$HOME/modes"; read -r line`, os.Args[0], "^"+t.Name()+"$")
		home := t.TempDir()
		cmd.Env = []string{panicVariable + "=" + where, "TERM=screen", "HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin"} // under screen, Bubble Tea's init asks nothing
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
		if err != nil {
			t.Fatal(err)
		}
		giveUp := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		var output []byte
		buf := make([]byte, 4096)
		for shown := false; !shown; {
			n, err := terminal.Read(buf)
			output = append(output, buf[:n]...)
			if err != nil {
				t.Fatalf("%s: the panic is not on the main screen: %q", where, output)
			}
			_, after, _ := strings.Cut(string(output), ansi.ResetModeAltScreenSaveCursor)
			shown = strings.Contains(after, "a fault in the "+where) && strings.Contains(after, "panic_test.go")
		}
		_, _ = terminal.WriteString("\n")
		_, _ = io.Copy(io.Discard, terminal) // ends with EIO when the shell exits
		_ = giveUp.Stop()
		_ = cmd.Wait()
		_ = terminal.Close()
		modes, _ := os.ReadFile(filepath.Join(home, "modes"))
		if words := strings.Fields(string(modes)); !slices.Contains(words, "echo") || !slices.Contains(words, "icanon") {
			t.Errorf("%s: the terminal is left raw: %s", where, modes)
		}
	}
}
