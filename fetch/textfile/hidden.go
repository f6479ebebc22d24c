package textfile

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// HiddenKind names a class of characters that a model reads and a screen does not show.
type HiddenKind string

// The classes. The joiners are not among them, since emoji and several scripts need those.
const (
	Tag       HiddenKind = "tag character" // an invisible copy of ASCII
	Bidi      HiddenKind = "bidi control"
	Selector  HiddenKind = "variation selector"
	ZeroWidth HiddenKind = "zero-width character"
)

// HiddenKindOf returns "" for a character that is not hidden.
func HiddenKindOf(r rune) HiddenKind {
	switch {
	case r < 0x061C:
		return ""
	case r >= 0xE0000 && r <= 0xE007F:
		return Tag
	case r >= 0xE0100 && r <= 0xE01EF:
		return Selector
	case r == 0x200B, r >= 0x2060 && r <= 0x2064:
		return ZeroWidth
	case unicode.Is(unicode.Bidi_Control, r):
		return Bidi
	}
	return ""
}

// CountHidden counts the hidden characters of a UTF-8 text. It returns nil if there is none.
func CountHidden(text []byte) map[HiddenKind]int {
	var counts map[HiddenKind]int
	// Each of them starts with one of these bytes, and to search for a byte is much faster than to decode.
	for _, first := range []byte{0xD8, 0xE2, 0xF3} {
		for rest := text; ; rest = rest[1:] {
			at := bytes.IndexByte(rest, first)
			if at < 0 {
				break
			}
			rest = rest[at:]
			r, _ := utf8.DecodeRune(rest)
			if kind := HiddenKindOf(r); kind != "" {
				if counts == nil {
					counts = map[HiddenKind]int{}
				}
				counts[kind]++
			}
		}
	}
	return counts
}
