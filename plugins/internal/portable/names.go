package portable

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// MaxName is the length of the longest tool or argument name that every model API takes.
const MaxName = 64

// Alphabet is what a kind of name may hold, beside ASCII letters and digits.
type Alphabet struct{ punctuation, fallback string }

// The kinds of name.
var (
	ToolNames     = Alphabet{"_-", "tool"}
	ArgumentNames = Alphabet{"_-.", "argument"}
)

// Clean returns name if it is valid, and else the nearest name that is.
func (a Alphabet) Clean(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !IsAlphanumeric(r) && !strings.ContainsRune(a.punctuation, r) })
	clean := cmp.Or(strings.Join(words, "_"), a.fallback)
	if len(clean) <= MaxName {
		return clean
	}
	// Long names tend to differ at the end, and a number there would depend on their order.
	checksum := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
	return clean[:MaxName-len(checksum)] + checksum
}

// IsAlphanumeric reports whether r is an ASCII letter or digit.
func IsAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// Candidate is the name that something has, and the one to try if that is taken.
type Candidate struct{ Name, Fallback string }

// Assign gives each candidate a valid name of its own. A name that is valid as it stands
// goes to the first that has it, and never to one that was made up.
func (a Alphabet) Assign(candidates []Candidate) []string {
	names := make([]string, len(candidates))
	taken := make(map[string]bool, len(candidates))
	for i, c := range candidates {
		if a.Clean(c.Name) == c.Name && !taken[c.Name] {
			names[i] = c.Name
			taken[c.Name] = true
		}
	}
	repeats := map[string]int{}
	for i, c := range candidates {
		if names[i] != "" {
			continue
		}
		stem := a.Clean(cmp.Or(c.Name, c.Fallback))
		if taken[stem] && c.Fallback != "" {
			stem = a.Clean(c.Fallback)
		}
		name := stem
		for taken[name] {
			repeats[stem]++
			suffix := "_" + strconv.Itoa(repeats[stem]+1)
			name = stem[:min(len(stem), MaxName-len(suffix))] + suffix
		}
		names[i] = name
		taken[name] = true
	}
	return names
}
