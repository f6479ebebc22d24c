// Package checkout finds the repository that a folder lies in, and keeps private files out of its git status.
package checkout

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/fault"
)

// LockName is the file at a repository's root that names its plugins.
const LockName = "plugrack.lock"

// A Checkout is one work tree.
type Checkout struct {
	Root string
	// Common is the git folder that all the repository's work trees share. It is "" outside git.
	Common string
}

// Find returns the checkout that dir lies in. Outside git, as in a container's
// copy of a repository, that is the nearest folder with a lockfile.
func Find(dir string) (_ Checkout, found bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Checkout{}, false
	}
	var plain Checkout
	for ; ; dir = filepath.Dir(dir) {
		if c := At(dir); c.Common != "" {
			return c, true
		}
		if _, err := os.Lstat(filepath.Join(dir, LockName)); err == nil && plain.Root == "" {
			plain.Root = dir
		}
		if dir == filepath.Dir(dir) {
			return plain, plain.Root != ""
		}
	}
}

// At returns the checkout whose root is known.
func At(root string) Checkout {
	gitDir := filepath.Join(root, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Checkout{Root: root}
	}
	if !info.IsDir() {
		gitDir = readPointer(gitDir, "gitdir:")
	}
	if gitDir == "" {
		return Checkout{Root: root}
	}
	return Checkout{Root: root, Common: cmp.Or(readPointer(filepath.Join(gitDir, "commondir"), ""), gitDir)}
}

// readPointer returns the path in one of git's one-line files, or "" if it leads nowhere.
func readPointer(file, prefix string) string {
	text, err := textfile.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file), 4<<10)
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	target, _ = filepath.EvalSymlinks(target)
	return target
}

// LockPath is the checkout's lockfile.
func (c Checkout) LockPath() string { return filepath.Join(c.Root, LockName) }

// Main returns the root of the repository's first work tree, which is c's own unless git worktree made it.
func (c Checkout) Main() string {
	if filepath.Base(c.Common) == ".git" {
		return filepath.Dir(c.Common)
	}
	return c.Root
}

// Worktrees returns the roots of the work trees that git worktree has added to c. A linked one has none.
func (c Checkout) Worktrees() []string {
	if c.Common == "" || c.Main() != c.Root {
		return nil
	}
	var roots []string
	entries, _ := os.ReadDir(filepath.Join(c.Common, "worktrees"))
	for _, entry := range entries {
		root := filepath.Dir(readPointer(filepath.Join(c.Common, "worktrees", entry.Name(), "gitdir"), ""))
		if filepath.IsAbs(root) && At(root).Main() == c.Root {
			roots = append(roots, root)
		}
	}
	return roots
}

// Inside returns the path of name, which starts at the root. It fails if that leads out, by ".." or by a link.
func (c Checkout) Inside(name string) (string, error) {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if _, err := root.Stat(name); !filepath.IsLocal(name) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Invalid.Errorf("%q leads out of the repository at %s; use a path inside it", name, c.Root)
	}
	return filepath.Join(c.Root, name), nil
}
