// Package words puts counts, lists and names into sentences and commands.
package words

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Count writes "1 skill" or "2 skills".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

// List writes names as "a, b or c".
func List(names []string, conjunction string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}

// Some names the first few, so that a long list does not fill a screen.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Quote makes text one word of a shell command.
func Quote(text string) string {
	special := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Nearest returns the known name that name is most likely a slip for, or "".
func Nearest(name string, known []string) string {
	var nearest string
	best := min(len(name)/3+2, len(name)) // one more than the farthest that is near
	for _, other := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
		if len(name) > 2 && strings.Contains(other, name) {
			distance = min(distance, 2)
		}
		if distance < best {
			best = distance
			nearest = other
		}
	}
	return nearest
}
