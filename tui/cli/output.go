package cli

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

// An output is stdout or stderr, with what it can show. Its Width is 0 in a pipe.
type output struct {
	present.View
	file     *os.File
	typed    *strings.Replacer // takes the secrets out of an argument that is echoed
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
		file: file, typed: redact.Typed(os.Args[1:]), terminal: terminal, redraws: options.Attributes && width > 0,
	}
}

func (o *output) write(text string) {
	o.used = true
	if o.failure == nil {
		_, o.failure = o.file.WriteString(o.typed.Replace(text))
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
	text, err := textfile.EncodeJSON(v, indent)
	if err != nil {
		o.failure = err
	}
	o.write(escapeUnseen(string(text)))
}

// escapeUnseen escapes, in JSON, the characters that a screen would obey or
// hide and that encoding/json leaves as they are, such as bidi marks.
func escapeUnseen(text string) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for _, r := range text {
		if r < unicode.MaxASCII || unicode.IsGraphic(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
