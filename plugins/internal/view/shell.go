package view

import (
	"strings"

	"github.com/plugrack/plugrack/plugins/words"
)

// commandLine quotes a program and its arguments for a shell.
func commandLine(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = words.Quote(arg)
	}
	return strings.Join(quoted, " ")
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

func (s *shellText) read(before string) {
	for i := 0; i < len(before); i++ {
		c := before[i]
		in := s.innermost()
		switch {
		case in == '\'' && c != '\'':
		case c == '\\':
			i++
		case c == in && c != '(', c == ')' && in == '(':
			s.open = s.open[:len(s.open)-1]
		case c == '"', c == '`', c == '\'' && in != '"', c == '(' && (in != '"' || i > 0 && before[i-1] == '$'):
			s.open = append(s.open, c)
		}
	}
}

// insert returns value as it must be written after the text that came before it.
func (s *shellText) insert(before, value string) string {
	s.read(before)
	if word := words.Quote(value); word != value {
		return s.outside(word)
	}
	return value
}

// insertVariable is insert for the value that a variable will have.
func (s *shellText) insertVariable(before, name string) string {
	s.read(before)
	return s.outside(`"$` + name + `"`)
}

// outside closes the open quote around word.
func (s *shellText) outside(word string) string {
	if in := s.innermost(); in == '"' || in == '\'' {
		return string(in) + word + string(in)
	}
	return word
}
