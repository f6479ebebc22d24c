package fetch

import (
	"fmt"
	"strings"
)

// setting is one line of a git config. Section and name are in lower case.
type setting struct{ section, subsection, name, value string }

// parseConfig reads git's config syntax. go-git's reader loses the order of
// includes, and rejects escapes that are common in aliases.
func parseConfig(file, text string) ([]setting, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var settings []setting
	var current setting
	for rest := text; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
			return settings, nil
		}
		start, ok := len(text)-len(rest), true
		switch rest[0] {
		case '#', ';':
			_, rest, _ = strings.Cut(rest, "\n")
		case '[':
			current, rest, ok = cutSection(rest[1:])
		default:
			current.name, current.value, rest, ok = cutVariable(rest)
			settings = append(settings, current)
		}
		if !ok {
			return nil, fmt.Errorf("%s, line %d: not valid git config; mend that line", file, 1+strings.Count(text[:start], "\n"))
		}
	}
}

// cutName takes a name from the start of text, and the blanks that follow it.
func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return onlyAlphanumericOr("-.", string(r)) })
	return strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
}

func cutSection(text string) (s setting, rest string, ok bool) {
	name, rest := cutName(text)
	s.section, s.subsection, _ = strings.Cut(name, ".")
	if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
		s.subsection, rest = cutQuoted(quoted)
	}
	rest, ok = strings.CutPrefix(rest, "]")
	return s, rest, ok && name != ""
}

// cutQuoted reads up to a closing quote on the same line. A backslash takes the next byte as it is.
func cutQuoted(text string) (value, rest string) {
	var out []byte
	for ; text != "" && text[0] != '"' && text[0] != '\n'; text = text[1:] {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		out = append(out, text[0])
	}
	return string(out), strings.TrimPrefix(text, `"`)
}

func cutVariable(text string) (name, value, rest string, ok bool) {
	name, rest = cutName(text)
	if assigned, isAssigned := strings.CutPrefix(rest, "="); isAssigned {
		value, rest, ok = cutValue(strings.TrimLeft(assigned, " \t"))
		return name, value, rest, ok && name != ""
	}
	return name, "true", rest, name != "" && (rest == "" || strings.ContainsAny(rest[:1], "\n#;"))
}

func cutValue(text string) (value, rest string, ok bool) {
	const escapes, meanings = "ntb\\\"", "\n\t\b\\\""
	var out []byte
	quoted, end := false, 0 // end leaves out blanks that trail the value
	for ; text != "" && text[0] != '\n' && (quoted || (text[0] != '#' && text[0] != ';')); text = text[1:] {
		switch c := text[0]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && len(text) > 1:
			text = text[1:]
			if i := strings.IndexByte(escapes, text[0]); i >= 0 {
				out = append(out, meanings[i])
			} else if text[0] != '\n' {
				return "", "", false
			}
		default:
			if out = append(out, c); !quoted && (c == ' ' || c == '\t') {
				continue
			}
		}
		end = len(out)
	}
	return string(out[:end]), text, !quoted
}
