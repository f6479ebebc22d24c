package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// InHome returns the path of name in the user's home folder, or "" if they have none.
func InHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, name)
}

// Abbreviate writes the user's home folder as ~, so that the path holds after that has moved.
func Abbreviate(path string) string {
	if relative, ok := Inside(InHome(""), path); ok {
		return "~/" + relative
	}
	return path
}

// ExpandHome undoes Abbreviate.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return InHome(rest)
	}
	return path
}
