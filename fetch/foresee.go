package fetch

import (
	"io/fs"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

// foresee returns the paths that some of these unfetched symlinks lead to, so that their content
// need not wait a round trip. Most links lead to something of their own name, and hashing the way
// to each namesake shows for certain whether it is the one.
func (g *gitFS) foresee(links []node) (targets []string) {
	if len(links) == 0 {
		return nil
	}
	named := map[string][]node{}
	for _, link := range links {
		named[link.name] = append(named[link.name], link)
	}
	guesses := 10_000 // beyond this, the round trip is cheaper
	_ = fs.WalkDir(g, ".", func(name string, _ fs.DirEntry, _ error) error {
		for _, link := range named[path.Base(name)] {
			if guesses--; guesses < 0 {
				return fs.SkipAll
			}
			way, err := filepath.Rel(path.Dir(link.path), name)
			if err == nil && plumbing.ComputeHash(plumbing.BlobObject, []byte(way)) == link.id {
				targets = append(targets, name)
			}
		}
		return nil
	})
	return targets
}
