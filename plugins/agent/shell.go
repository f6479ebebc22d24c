package agent

import "strings"

// quote makes text one word of a shell command.
func quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// exports is a command that sets NAME=value pairs. It spells each value out once, for whoever reviews it.
func exports(pairs []string) string {
	var line strings.Builder
	first := map[string]string{}
	var again []string
	line.WriteString("export")
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case !isShellName(name):
		case first[value] != "":
			again = append(again, name+`="$`+first[value]+`"`)
		default:
			first[value] = name
			line.WriteString(" " + name + "=" + quote(value))
		}
	}
	if len(again) > 0 {
		line.WriteString("; export " + strings.Join(again, " "))
	}
	return line.String() + "; "
}

func isShellName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

// A shellText follows the quoting of a command, so that what is put into it stays text.
type shellText struct {
	open []byte // the quotes and substitutions that have not ended, innermost last
}

func (s *shellText) innermost() byte {
	if len(s.open) == 0 {
		return 0
	}
	return s.open[len(s.open)-1]
}

// insert returns value as it must be written after the text that came before it.
func (s *shellText) insert(before, value string) string {
	for i := 0; i < len(before); i++ {
		switch c, in := before[i], s.innermost(); {
		case in == '\'' && c != '\'':
		case c == '\\':
			i++
		case c == in && c != '(', c == ')' && in == '(':
			s.open = s.open[:len(s.open)-1]
		case c == '"', c == '`', c == '\'' && in != '"', c == '(' && (in != '"' || i > 0 && before[i-1] == '$'):
			s.open = append(s.open, c)
		}
	}
	word := quote(value)
	if in := s.innermost(); word != value && (in == '"' || in == '\'') {
		return string(in) + word + string(in)
	}
	return word
}
