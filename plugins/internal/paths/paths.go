// Package paths compares and abbreviates paths, by their spelling alone. It follows no link.
package paths

import (
	"path/filepath"
	"strings"
)

// Inside returns a path of this machine relative to dir, and whether it is dir or lies in it.
func Inside(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, dir != "" && err == nil && filepath.IsLocal(relative)
}

// Under reports whether name is dir or lies in it. Both are clean, and start at the same folder, as names in an fs.FS do.
func Under(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}
