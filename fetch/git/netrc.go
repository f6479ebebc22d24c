package git

import (
	"os"
	"strings"
	"unicode"
)

// netrcLogin returns the first login for host in ~/.netrc, which must be user's if one is given.
// A default entry is passed over: it would go to any host that a catalog names.
func netrcLogin(host, user string) *credential {
	data, _ := os.ReadFile(os.Getenv("HOME") + "/.netrc")
	var entry *credential // nil within another host's entry
	for words := netrcWords(string(data)); len(words) > 1; words = words[2:] {
		if words[0] == "default" {
			break // It is the last entry.
		}
		key := words[0]
		value := words[1]
		switch {
		case key == "machine" && strings.EqualFold(value, host):
			entry = &credential{}
		case key == "machine" || entry == nil:
			entry = nil
		case key == "login":
			entry.user = value
		case key == "password":
			entry.password = value
		}
		if entry != nil && entry.user != "" && entry.password != "" && (user == "" || user == entry.user) {
			return entry
		}
	}
	return nil
}

// netrcWords splits a netrc into words, less its comments and macros.
func netrcWords(text string) (words []string) {
	inMacro := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		inMacro = line != "" && (inMacro || strings.HasPrefix(line, "macdef"))
		if inMacro {
			continue
		}
		// A value may start with #, but a key may not.
		for line != "" && (line[0] != '#' || len(words)%2 == 1) {
			word, rest := cutNetrcWord(line)
			words = append(words, word)
			line = strings.TrimSpace(rest)
		}
	}
	return words
}

func cutNetrcWord(text string) (word, rest string) {
	if text[0] == '"' {
		return cutQuoted(text[1:])
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// cutQuoted reads up to a closing quote. A backslash takes the next byte as it is.
func cutQuoted(text string) (word, rest string) {
	var out []byte
	for ; text != "" && text[0] != '"'; text = text[1:] {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		out = append(out, text[0])
	}
	return string(out), strings.TrimPrefix(text, `"`)
}
