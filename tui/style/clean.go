package style

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Clean makes foreign text safe to show on one line: escape sequences, control
// and bidi characters go, and line breaks and tabs become spaces.
func Clean(text string) string {
	return strings.TrimSpace(strings.Map(visible, stripSequences(text)))
}

// CleanLines is Clean for text whose lines and indentation matter.
func CleanLines(text string) []string {
	text = strings.TrimRight(stripSequences(text), "\r\n")
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = strings.Map(visible, line)
	}
	return lines
}

// stripSequences drops colour codes, which programs leave in their output. Of
// any other sequence only the escape goes, later: a sequence left open would
// otherwise hide the rest of a command from the user who reviews it.
func stripSequences(text string) string {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(text, "\x1b[")
		if !found {
			break
		}
		kept.WriteString(before)
		text, found = strings.CutPrefix(strings.TrimLeft(after, "0123456789;:"), "m")
		if !found {
			kept.WriteByte('[')
			text = after
		}
	}
	return kept.String() + text
}

func visible(r rune) rune {
	switch {
	case r >= ' ' && r < ansi.DEL:
		return r
	case r == '\n', r == '\t', r == '\u2028', r == '\u2029':
		return ' '
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}

// Reveal spells out the characters that a model reads and a screen hides.
func Reveal(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return textfile.HiddenKindOf(r) != "" }) {
		return text
	}
	const firstTag = 0xE0000
	var out strings.Builder
	inTags := false
	for _, r := range text + "\n" { // the added character ends a run of tags
		kind := textfile.HiddenKindOf(r)
		isLetter := kind == textfile.Tag && unicode.IsPrint(r-firstTag)
		if isLetter && !inTags {
			out.WriteString("<hidden: ")
		} else if inTags && !isLetter {
			out.WriteString(">")
		}
		inTags = isLetter
		switch {
		case isLetter:
			out.WriteRune(r - firstTag)
		case kind != "":
			fmt.Fprintf(&out, "<%U>", r)
		default:
			out.WriteRune(r)
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}
