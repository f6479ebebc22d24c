package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal is a real pty with an emulated screen. It is mute: it answers no query.
type terminal struct {
	*process
	pty     *os.File
	raw     syncBuffer // every byte that the program wrote
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
}

// terminal starts plugrack on a terminal of 100 columns and 40 rows.
func (u *user) terminal(args ...string) *terminal {
	u.t.Helper()
	return startTerminal(u.t, u.command(args...), 100, 40)
}

// startTerminal starts cmd with a new pty as its controlling terminal.
func startTerminal(t testing.TB, cmd *exec.Cmd, width, height int) *terminal {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	term := &terminal{pty: master, emulator: vt.NewEmulator(width, height), drained: make(chan struct{})}
	if err := pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		t.Fatal(err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.process = start(t, cmd)

	go io.Copy(io.Discard, term.emulator) //nolint:errcheck // the emulator blocks until its answers are read
	go func() {
		defer close(term.drained)
		_, _ = io.Copy(term, master) // ends with EIO when the program exits
		term.emulator.InputPipe().(io.Closer).Close()
	}()
	t.Cleanup(func() { master.Close() })
	return term
}

// Write draws the program's output.
func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	_, _ = term.raw.Write(p)
	return term.emulator.Write(p)
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// press types keys; Enter is "\r".
func (term *terminal) press(keys string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// see waits until the screen shows each of texts.
func (term *terminal) see(texts ...string) {
	term.t.Helper()
	for _, text := range texts {
		if !eventually(func() bool { return strings.Contains(term.screen(), text) }) {
			term.t.Fatalf("no %q on the screen:\n%s", text, term.screen())
		}
	}
}

// exits waits for the program to end with code, and for the last of its output.
func (term *terminal) exits(code int) {
	term.t.Helper()
	got := term.wait().code
	<-term.drained
	if got != code {
		term.t.Fatalf("exit %d, want %d:\n%s", got, code, term.screen())
	}
}
