package tui

import (
	"bytes"
	"context"
	"flag"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/example"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

var rewrite = flag.Bool("update", false, "redraw the golden screens and the screenshot")

// timeout bounds every wait. It is long because a passing test never reaches it.
const timeout = 60 * time.Second

func TestMain(m *testing.M) {
	// The command "plugrack" stands for the running program, which here is the test.
	if len(os.Args) > 1 && os.Args[1] == "example-server" {
		_ = example.Serve(context.Background(), os.Stdin, os.Stdout)
		return
	}
	lipgloss.SetColorProfile(termenv.ANSI)
	m.Run()
}

// A driver plays Bubble Tea's part for a real model on a real Manager.
type driver struct {
	*app
	t         testing.TB
	messages  chan tea.Msg
	clipboard lockedBuffer
	quit      bool
}

var colourful = style.Options{Attributes: true, Color: true, Unicode: true}

func drive(t testing.TB, manager *plugins.Manager) *driver {
	t.Helper()
	d := &driver{t: t, messages: make(chan tea.Msg)}
	var err error
	d.app, err = newApp(t.Context(), manager, d.options())
	if err != nil {
		t.Fatal(err)
	}
	d.start()
	d.until("the catalog", func() bool { return d.store.catalog != nil })
	return d
}

func (d *driver) launch(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		select {
		case d.messages <- cmd():
		case <-d.Context().Done():
		}
	}()
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.launch(cmd)
		}
	case tea.QuitMsg:
		d.quit = true
	default:
		_, cmd := d.Update(msg)
		d.View()
		d.launch(cmd)
	}
}

func (d *driver) resize(width, height int) { d.send(tea.WindowSizeMsg{Width: width, Height: height}) }

var namedKeys = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "space": tea.KeySpace, "down": tea.KeyDown,
	"pgdown": tea.KeyPgDown, "backspace": tea.KeyBackspace, "ctrl+c": tea.KeyCtrlC, "ctrl+y": tea.KeyCtrlY,
}

func keyMsg(name string) tea.KeyMsg {
	if name == "space" {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune(" ")}
	}
	if kind, named := namedKeys[name]; named {
		return tea.KeyMsg{Type: kind}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press sends named keys, and any other word as letters that arrive together.
func (d *driver) press(keys ...string) {
	for _, name := range keys {
		d.send(keyMsg(name))
	}
}

func (d *driver) screen() string { return ansi.Strip(d.View()) }

func (d *driver) until(what string, cond func() bool) {
	d.t.Helper()
	for giveUp := time.After(timeout); !cond(); {
		select {
		case msg := <-d.messages:
			d.send(msg)
		case <-giveUp:
			d.t.Fatalf("gave up waiting for %s:\n%s", what, d.screen())
		}
	}
}

// see waits until the screen shows each of texts in turn.
func (d *driver) see(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		d.until(text, func() bool { return strings.Contains(d.screen(), text) })
	}
}

// seeRow waits for a line that has all of texts.
func (d *driver) seeRow(texts ...string) {
	d.t.Helper()
	d.until("a row with "+strings.Join(texts, ", "), func() bool {
		for line := range strings.Lines(d.screen()) {
			if hasWords(line, strings.Join(texts, " ")) {
				return true
			}
		}
		return false
	})
}

func (d *driver) lacks(text string) {
	d.t.Helper()
	if strings.Contains(d.screen(), text) {
		d.t.Fatalf("%q is on the screen:\n%s", text, d.screen())
	}
}

func (d *driver) rest() {
	d.t.Helper()
	d.until("the work to end", func() bool { return !d.Working() })
}

// goTo puts the cursor of Installed on a plugin.
func (d *driver) goTo(name string) {
	d.t.Helper()
	d.rest()
	d.press("1")
	if !d.installed.list.Select(name) {
		d.t.Fatalf("%s is not listed:\n%s", name, d.screen())
	}
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// poll waits for something outside the model, whose change sends no message.
func (d *driver) poll(what string, cond func() bool) {
	d.t.Helper()
	d.until(what, func() bool {
		done := cond()
		if !done {
			d.launch(tea.Tick(5*time.Millisecond, func(time.Time) tea.Msg { return nil }))
		}
		return done
	})
}

func (d *driver) options() shell.Options {
	return shell.Options{Theme: style.New(colourful), Host: "dev-07", Terminal: &d.clipboard, Now: time.Now}
}

func (d *driver) start() {
	d.t.Cleanup(d.Stop)
	d.launch(d.Init())
	d.resize(100, 30)
}
