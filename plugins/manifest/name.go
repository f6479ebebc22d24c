package manifest

import (
	"errors"
	"fmt"
	"strings"
)

const maxNameLength = 64

// ValidName checks a name to install a plugin under. Such a name is safe as a path
// segment and in a reference. It is wider than Agent Plugins' rule, as the vendors' names are.
func ValidName(name string) error {
	switch {
	case name == "":
		return errors.New("a plugin needs a name")
	case len(name) > maxNameLength:
		return fmt.Errorf("the name %.20q… is longer than %d characters", name, maxNameLength)
	case strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }):
		return fmt.Errorf("the name %q may hold only ASCII letters, digits, '-', '_' and '.'", name)
	case strings.ContainsAny(name[:1], ".-") || strings.Contains(name, ".."):
		return fmt.Errorf("the name %q may not start with '.' or '-', or hold '..'", name)
	}
	return nil
}

func isNameRune(r rune) bool { return r == '-' || r == '.' || r < 0x80 && isNameByte(byte(r)) }

// MakeName turns any text, such as a folder's name, into a name that Agent Plugins and ValidName accept.
func MakeName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isLowerAlnum(r) })
	name := strings.Join(words, "-")
	if name == "" {
		return "plugin"
	}
	return strings.TrimRight(name[:min(len(name), maxNameLength)], "-")
}

func isLowerAlnum(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
