package widget

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSearchFindsTheNearestLineEitherWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "İİ", "a Key", "x"}), 1, 9).Draw(t, "lines")
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		nearest := func(first, step int) (int, bool) {
			for i := range lines {
				if line := (first + i*step + 2*len(lines)) % len(lines); lines[line] == "a Key" {
					return line, true
				}
			}
			return 0, false
		}
		s := NewSearch(strings.Join(lines, "\n") + "\n")
		want, exists := nearest(from, 1)
		if got, found := s.Next("kEy", from); found != exists || found && got != want {
			t.Fatalf("next is %d, %v; want %d, %v", got, found, want, exists)
		}
		want, exists = nearest(from-1, -1)
		if got, found := s.Previous("kEy", from); found != exists || found && got != want {
			t.Fatalf("previous is %d, %v; want %d, %v", got, found, want, exists)
		}
	})
}
