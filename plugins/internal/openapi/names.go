package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// maxName is the length of the longest tool or argument name that every model API takes.
const maxName = 64

// alphabet is what a kind of name may hold, beside ASCII letters and digits.
type alphabet struct{ punctuation, fallback string }

var (
	toolNames     = alphabet{"_-", "tool"}
	argumentNames = alphabet{"_-.", "argument"}
)

// clean returns name if it is valid, and else the nearest name that is.
func (a alphabet) clean(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(a.punctuation, r) })
	clean := cmp.Or(strings.Join(words, "_"), a.fallback)
	if len(clean) <= maxName {
		return clean
	}
	// Long names tend to differ at the end, and a number there would depend on their order.
	checksum := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
	return clean[:maxName-len(checksum)] + checksum
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// wish is the name that something has, and the one to try if that is taken.
type wish struct{ name, otherwise string }

// assign gives each wish a valid name of its own. A name that is valid as it stands
// goes to the first that has it, and never to one that was made up.
func (a alphabet) assign(wishes []wish) []string {
	names := make([]string, len(wishes))
	taken := make(map[string]bool, len(wishes))
	for i, w := range wishes {
		if a.clean(w.name) == w.name && !taken[w.name] {
			names[i], taken[w.name] = w.name, true
		}
	}
	repeats := map[string]int{}
	for i, w := range wishes {
		if names[i] != "" {
			continue
		}
		stem := a.clean(cmp.Or(w.name, w.otherwise))
		if taken[stem] && w.otherwise != "" {
			stem = a.clean(w.otherwise)
		}
		name := stem
		for taken[name] {
			repeats[stem]++
			suffix := "_" + strconv.Itoa(repeats[stem]+1)
			name = stem[:min(len(stem), maxName-len(suffix))] + suffix
		}
		names[i], taken[name] = name, true
	}
	return names
}
