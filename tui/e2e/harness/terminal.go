package harness

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/termios"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A Terminal is a real pty with an emulated screen. It is mute: it answers no query.
type Terminal struct {
	*Process
	PTY     *os.File
	Raw     Buffer // every byte that the program wrote
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
}

// Terminal starts plugrack on a terminal of 100 columns and 40 rows.
func (u *User) Terminal(args ...string) *Terminal {
	u.T.Helper()
	return StartTerminal(u.T, u.Command(args...), 100, 40)
}

// StartTerminal starts cmd with a new pty as its controlling terminal.
func StartTerminal(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	term := &Terminal{PTY: master, emulator: vt.NewEmulator(width, height), drained: make(chan struct{})}
	if err := pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = tty
	cmd.Stdout = tty
	cmd.Stderr = tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.Process = Start(t, cmd)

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
func (term *Terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	_, _ = term.Raw.Write(p)
	return term.emulator.Write(p)
}

// Screen returns the text that the terminal shows.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Press types keys; Enter is "\r".
func (term *Terminal) Press(keys string) {
	term.T.Helper()
	if _, err := term.PTY.WriteString(keys); err != nil {
		term.T.Fatal(err)
	}
}

// See waits until the screen shows each of texts.
func (term *Terminal) See(texts ...string) {
	term.T.Helper()
	for _, text := range texts {
		if !Eventually(func() bool { return strings.Contains(term.Screen(), text) }) {
			term.T.Fatalf("no %q on the screen:\n%s", text, term.Screen())
		}
	}
}

// Exits waits for the program to end with code, and for the last of its output.
func (term *Terminal) Exits(code int) {
	term.T.Helper()
	got := term.Wait().Code
	<-term.drained
	if got != code {
		term.T.Fatalf("exit %d, want %d:\n%s", got, code, term.Screen())
	}
}

// Resize changes the size of the window.
func (term *Terminal) Resize(width, height int) {
	term.T.Helper()
	term.mu.Lock()
	term.emulator.Resize(width, height)
	term.mu.Unlock()
	if err := pty.Setsize(term.PTY, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.T.Fatal(err)
	}
}

// OnAlternateScreen reports whether the program has taken the whole window.
func (term *Terminal) OnAlternateScreen() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.IsAltScreen()
}

// Quits presses q, and checks that the terminal is left as it was found.
func (term *Terminal) Quits() {
	term.T.Helper()
	term.Press("q")
	term.Exits(0)
	term.IsRestored()
}

// IsRestored fails the test unless the screen, the cursor and the echo are as a shell needs them.
func (term *Terminal) IsRestored() {
	term.T.Helper()
	if term.OnAlternateScreen() || term.emulator.CursorHidden() || !term.Echoes() {
		term.T.Errorf("the terminal is not restored: %q", term.Raw.String())
	}
}

// Echoes reports whether the terminal shows what is typed.
func (term *Terminal) Echoes() bool {
	term.T.Helper()
	state, err := termios.GetTermios(int(term.PTY.Fd()))
	if err != nil {
		term.T.Fatal(err)
	}
	return state.Lflag&syscall.ECHO != 0
}

// WaitUntilHidden waits for a prompt that hides what is typed.
func (term *Terminal) WaitUntilHidden() {
	term.T.Helper()
	WaitFor(term.T, "the echo to stop", func() bool { return !term.Echoes() })
}
