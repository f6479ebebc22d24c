package git

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// metadata returns an object that is small enough to hold in memory.
func (o *objects) metadata(id plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	found, ok := o.find(id)
	switch {
	case !ok:
		return nil, errMissing
	case found.kind != kind:
		return nil, fmt.Errorf("%s is a %s, where a %s belongs", id, found.kind, kind)
	case found.size > maxMetadata:
		return nil, transfer.Errorf(transfer.ErrLimit, "the %s %s is larger than the limit of %s", kind, id, transfer.SizeText(maxMetadata))
	}
	return found.read()
}

// pointer returns the hash in the first line of a commit or a tag.
func (o *objects) pointer(id plumbing.Hash, kind plumbing.ObjectType, field string) (plumbing.Hash, error) {
	data, err := o.metadata(id, kind)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	line, _, _ := bytes.Cut(data, []byte("\n"))
	target, ok := strings.CutPrefix(string(line), field)
	if !ok || !plumbing.IsHash(target) {
		return plumbing.ZeroHash, fmt.Errorf("the %s %s is malformed", kind, id)
	}
	return plumbing.NewHash(target), nil
}

type treeEntry struct {
	name string
	id   plumbing.Hash
	mode filemode.FileMode
}

// scanTree calls visit for each entry. It allocates nothing, as every tree of a commit is scanned on opening.
func scanTree(data []byte, visit func(name []byte, mode filemode.FileMode, id plumbing.Hash) error) error {
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := bytes.Cut(head, []byte(" "))
		mode := canonicalMode(octal)
		if mode == filemode.Empty || len(rest) < len(plumbing.ZeroHash) {
			return errors.New("a folder's listing is malformed; check the repository with git fsck")
		}
		if err := visit(name, mode, plumbing.Hash(rest)); err != nil {
			return err
		}
		data = rest[len(plumbing.ZeroHash):]
	}
	return nil
}

// canonicalMode reads a mode as git does: old repositories hold permissions such as 664.
func canonicalMode(octal []byte) filemode.FileMode {
	var mode filemode.FileMode
	for _, digit := range octal {
		if digit < '0' || digit > '7' {
			return filemode.Empty
		}
		mode = mode<<3 | filemode.FileMode(digit-'0')
	}
	switch kind := mode &^ 0o7777; {
	case kind == filemode.Dir, kind == filemode.Symlink, kind == filemode.Submodule:
		return kind
	case kind != 0o100000:
		return filemode.Empty
	case mode&0o100 != 0:
		return filemode.Executable
	default:
		return filemode.Regular
	}
}

// parseTree returns a tree's entries by name. It refuses those that could not be written safely to a disk.
func parseTree(data []byte) ([]treeEntry, error) {
	const usualEntrySize = 36
	entries := make([]treeEntry, 0, len(data)/usualEntrySize+1)
	err := scanTree(data, func(raw []byte, mode filemode.FileMode, id plumbing.Hash) error {
		name := string(raw)
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") || strings.Contains(name, "/") {
			return fmt.Errorf("the folder holds an entry named %q, which is unsafe", name)
		}
		entries = append(entries, treeEntry{name, id, mode})
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].name == entries[i-1].name {
			return nil, fmt.Errorf("the folder holds two entries named %q, which is unsafe", entries[i].name)
		}
	}
	return entries, nil
}

// survey is what one pass over a commit's trees finds. A tree that appears many
// times is read once, so a bomb of a billion files is counted in no time.
type survey struct {
	trees map[plumbing.Hash]treeSize
	links map[plumbing.Hash]bool
}

type treeSize struct {
	entries, depth int
	hasSubmodule   bool
}

func surveyTree(o *objects, root plumbing.Hash) (*survey, error) {
	s := &survey{trees: map[plumbing.Hash]treeSize{}, links: map[plumbing.Hash]bool{}}
	_, err := s.measure(o, root, 0)
	return s, err
}

func (s *survey) measure(o *objects, tree plumbing.Hash, above int) (treeSize, error) {
	size, seen := s.trees[tree]
	if above+size.depth > maxTreeDepth {
		return size, transfer.Errorf(transfer.ErrLimit, "folders are nested deeper than the limit of %d", maxTreeDepth)
	}
	if seen {
		return size, nil
	}
	data, err := o.metadata(tree, plumbing.TreeObject)
	if err != nil {
		return size, err
	}
	err = scanTree(data, func(_ []byte, mode filemode.FileMode, id plumbing.Hash) error {
		size.entries++
		switch mode {
		case filemode.Symlink:
			s.links[id] = true
		case filemode.Submodule:
			size.hasSubmodule = true
		case filemode.Dir:
			below, err := s.measure(o, id, above+1)
			if err != nil {
				return err
			}
			size = treeSize{size.entries + below.entries, max(size.depth, below.depth+1), size.hasSubmodule || below.hasSubmodule}
		}
		if size.entries > maxEntries {
			return transfer.Errorf(transfer.ErrLimit, "the commit holds more files and folders than the limit of %d", maxEntries)
		}
		return nil
	})
	s.trees[tree] = size
	return size, err
}
