package store

import (
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// HasModules reports whether v has a node_modules.
func (s *Store) HasModules(v Version) bool {
	return mayExist(filepath.Join(s.FilesPath(v), manifest.ModulesDir))
}
