package tui

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/termios"
	"github.com/creack/pty"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/style"
)

const panicVariable = "TUI_TEST_PANIC_IN"

// A faultyPage panics where it is told to.
type faultyPage struct {
	m     *model
	where string
}

func (p *faultyPage) actions() []action { return nil }

func (p *faultyPage) lines(int, int) []string {
	if p.where == "view" {
		panic("a fault in the view")
	}
	return nil
}

func (p *faultyPage) refresh() tea.Cmd {
	return p.m.background(func(context.Context) (followUp, error) {
		if p.where == "work" {
			panic("a fault in the work")
		}
		return effect(func() {
			if p.where == "update" {
				panic("a fault in the update")
			}
		}), nil
	})
}

// runFaulty is the child process of the test below.
func runFaulty(t *testing.T, where string) {
	manager, err := plugins.Open(plugins.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	m, err := newModel(t.Context(), manager, surroundings{theme: style.New(colourful), terminal: os.Stdout, now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	m.open(&faultyPage{m, where})
	t.Fatal(m.run(t.Context()))
}

func TestPanicRestoresTheTerminalAndStaysReadable(t *testing.T) {
	if where := os.Getenv(panicVariable); where != "" {
		runFaulty(t, where)
	}
	for _, where := range []string{"view", "update", "work"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		cmd.Env = []string{panicVariable + "=" + where, "TERM=screen", "HOME=" + t.TempDir()} // under screen, Bubble Tea's init asks nothing
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
		if err != nil {
			t.Fatal(err)
		}
		output, _ := io.ReadAll(terminal) // ends with EIO when the child exits
		_ = cmd.Wait()                    // it fails on purpose
		state, err := termios.GetTermios(int(terminal.Fd()))
		_ = terminal.Close()
		if err != nil || state.Lflag&syscall.ECHO == 0 {
			t.Errorf("%s: the terminal is left with no echo (%v)", where, err)
		}
		if _, after, _ := strings.Cut(string(output), ansi.ResetModeAltScreenSaveCursor); !strings.Contains(after, "a fault in the "+where) {
			t.Errorf("%s: the panic is not on the main screen: %q", where, output)
		}
	}
}
