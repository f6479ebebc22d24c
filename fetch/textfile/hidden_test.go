package textfile

import (
	"testing"
	"unicode"
)

func TestCountHiddenFindsEveryHiddenCharacter(t *testing.T) {
	for r := rune(0); r <= unicode.MaxRune; r++ {
		kind := HiddenKindOf(r)
		counts := CountHidden([]byte("a" + string(r) + "b"))
		if kind == "" && counts != nil || kind != "" && counts[kind] != 1 {
			t.Fatalf("%U is %q, and is counted as %v", r, kind, counts)
		}
	}
}
