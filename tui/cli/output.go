package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

// An output is stdout or stderr, with what it can show. Its Width is 0 in a pipe.
type output struct {
	present.View
	file     *os.File
	terminal bool
	redraws  bool // it takes the codes that erase a line
	used     bool
	failure  error // the first write that failed, as on a full disk
}

func newOutput(file *os.File) *output {
	width, _, err := term.GetSize(int(file.Fd()))
	terminal := err == nil
	options := style.Detect(os.Getenv, terminal)
	return &output{
		View: present.View{Theme: style.New(options), Width: max(width, 0), Now: time.Now()},
		file: file, terminal: terminal, redraws: options.Attributes && width > 0,
	}
}

func (o *output) write(text string) {
	o.used = true
	if o.failure == nil {
		_, o.failure = o.file.WriteString(text)
	}
}

// print writes lines that hold no foreign text, or only cleaned.
func (o *output) print(lines ...string) {
	if len(lines) > 0 {
		o.write(strings.Join(lines, "\n") + "\n")
	}
}

// foreign writes a text of many lines: cleaned on a terminal, and for a program as it is.
func (o *output) foreign(text string) {
	if o.terminal {
		o.print(style.CleanLines(text)...)
	} else {
		o.write(text)
	}
}

func (o *output) json(v any) { o.encode(v, "  ") }

func (o *output) encode(v any, indent string) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		o.failure = err
	}
	o.write(escapeControls(text.String()))
}

// escapeControls escapes the control and bidi characters that encoding/json leaves as they are.
func escapeControls(text string) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for _, r := range text {
		if r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// show prints a result: as JSON if that was asked for, and else by calling text.
func (a *app) show(result any, text func()) {
	if a.json {
		a.out.json(result)
	} else {
		text()
	}
}

// succeed prints a line of the result that says what was done.
func (a *app) succeed(format string, args ...any) {
	line := style.Clean(fmt.Sprintf(format, args...))
	if a.out.terminal {
		line = a.out.Good.Render(a.out.Check) + " " + line
	}
	a.out.print(line)
}

// conclude ends a command that changes one thing: it says what was done, or returns err.
func (a *app) conclude(notices []plugins.Notice, err error, format string, args ...any) error {
	if err != nil {
		a.notify(notices)
		return err
	}
	a.show(struct {
		Result  string           `json:"result"`
		Notices []plugins.Notice `json:"notices"`
	}{fmt.Sprintf(format, args...), append([]plugins.Notice{}, notices...)}, func() {
		a.succeed(format, args...)
		a.notify(notices)
	})
	return nil
}

func (a *app) notify(notices []plugins.Notice) {
	for _, notice := range notices {
		if notice.Warning {
			a.warn(notice.Text)
		} else {
			a.hint("%s", notice.Text)
		}
	}
}

func (a *app) warn(text string) {
	a.err.print(a.err.Warn.Render("warning:") + " " + style.Clean(text))
}

// hint says what to do next, or why there is nothing to show.
func (a *app) hint(format string, args ...any) {
	a.err.print(a.err.Dim.Render(style.Clean(fmt.Sprintf(format, args...))))
}
