package marketplace

import "io/fs"

// Paths lists the catalog files that Read looks for.
func Paths() []string {
	return []string{".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json", ".github/plugin/marketplace.json"}
}

// Read merges the catalogs of repo, or reads just the one of kind only.
func Read(repo fs.FS, only Kind) (*Catalog, error) { return nil, ErrNoCatalog }
