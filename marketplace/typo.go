package marketplace

import "strings"

// shortestTypo is the length below which a word with a slip in it could be anything.
const shortestTypo = 4

func (d indexed) typoScore(word string) int {
	switch {
	case hasTypo(d.name, word):
		return scoreTypoInName
	case hasTypo(d.tags, word):
		return scoreTypoInTag
	}
	return 0
}

// hasTypo reports whether a word of text starts as word does, but for one slip:
// a letter that is wrong, missing or extra, or two that are swapped.
func hasTypo(text, word string) bool {
	if len(word) < shortestTypo {
		return false
	}
	// One slip leaves one of these whole, and most texts have neither.
	half := len(word) / 2
	if !strings.Contains(text, word[:half]) && !strings.Contains(text, word[half+1:]) {
		return false
	}
	for i := range len(text) {
		if (i == 0 || text[i-1] < '0' || text[i-1] == '_') && startsButForSlip(text[i:], word) {
			return true
		}
	}
	return false
}

func startsButForSlip(text, word string) bool {
	for text != "" && word != "" && text[0] == word[0] {
		text = text[1:]
		word = word[1:]
	}
	if word == "" || strings.HasPrefix(text, word[1:]) {
		return true
	}
	if text == "" {
		return false
	}
	swapped := len(text) > 1 && len(word) > 1 && text[0] == word[1] && text[1] == word[0] && strings.HasPrefix(text[2:], word[2:])
	return swapped || strings.HasPrefix(text[1:], word) || strings.HasPrefix(text[1:], word[1:])
}
