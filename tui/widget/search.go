package widget

import (
	"slices"
	"strings"
)

// Search finds the lines of a long text that hold a phrase, in any case.
type Search struct {
	lower  string
	starts []int // of each line in lower
}

// NewSearch prepares a text. That takes time in proportion to its size; finding is much faster.
func NewSearch(text string) *Search {
	s := &Search{lower: strings.ToLower(text)}
	start := 0
	for line := range strings.Lines(s.lower) {
		s.starts = append(s.starts, start)
		start += len(line)
	}
	return s
}

// Next returns the first line from this one on that holds phrase, going round at the end.
func (s *Search) Next(phrase string, from int) (line int, found bool) {
	phrase = strings.ToLower(phrase)
	start := s.offset(from)
	if at := strings.Index(s.lower[start:], phrase); at >= 0 {
		return s.lineAt(start + at)
	}
	return s.lineAt(strings.Index(s.lower[:start], phrase))
}

// Previous returns the last line before this one that holds phrase, going round at the start.
func (s *Search) Previous(phrase string, before int) (line int, found bool) {
	phrase = strings.ToLower(phrase)
	// A search backwards is slow, so it covers only the one stretch that is known to match.
	const stretch = 1000 // lines
	for _, last := range []int{before, len(s.starts)} {
		for end := last; end > 0; end -= stretch {
			start := s.offset(max(end-stretch, 0))
			if text := s.lower[start:s.offset(end)]; strings.Contains(text, phrase) {
				return s.lineAt(start + strings.LastIndex(text, phrase))
			}
		}
	}
	return 0, false
}

func (s *Search) offset(line int) int {
	if line >= len(s.starts) {
		return len(s.lower)
	}
	return s.starts[line]
}

func (s *Search) lineAt(offset int) (line int, found bool) {
	after, _ := slices.BinarySearch(s.starts, offset+1)
	return after - 1, offset >= 0
}
