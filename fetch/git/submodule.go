package git

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// Submodules returns the paths of the submodules that are not mounted.
func (g *FS) Submodules() []string {
	var paths []string
	var descend func(node)
	descend = func(n node) {
		if n.mode == filemode.Submodule {
			paths = append(paths, n.path)
		}
		if n.mode == filemode.Dir && n.snapshot.survey.trees[n.id].hasSubmodule {
			entries, _ := n.entries()
			for _, entry := range entries {
				descend(g.child(n, entry))
			}
		}
	}
	descend(g.rootNode())
	return paths
}

// Mount lists the files of the submodule at name as part of the file system.
func (g *FS) Mount(ctx context.Context, name string) error {
	n, err := g.find(name, true)
	if err != nil {
		return &fs.PathError{Op: "mount", Path: name, Err: err}
	}
	if n.snapshot != g.top && n.path == g.mountPoint(n.snapshot) {
		return nil
	}
	if n.mode != filemode.Submodule {
		return fmt.Errorf("%s is not a submodule", name)
	}
	from, err := g.submoduleLocation(ctx, n)
	if err != nil {
		return fmt.Errorf("submodule %s: %w", name, err)
	}
	mounted, err := g.top.client.openSnapshot(ctx, from, commitRef(n.id), false)
	if err != nil {
		return fmt.Errorf("submodule %s: %w", name, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mounts[n.path] != nil {
		mounted.lease.close() // Another call came first.
		return nil
	}
	g.mounts[n.path] = mounted
	return nil
}

func (g *FS) mountPoint(s *snapshot) string {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for at, mounted := range g.mounts {
		if mounted == s {
			return at
		}
	}
	return "."
}

// submoduleLocation looks a gitlink up in the .gitmodules of the repository that holds it.
func (g *FS) submoduleLocation(ctx context.Context, link node) (Location, error) {
	top := g.mountPoint(link.snapshot)
	file := path.Join(top, ".gitmodules")
	if err := g.fetch(ctx, []string{file}, allContent); err != nil {
		return Location{}, err
	}
	data, err := withNode(g, "read", file, true, func(n node) ([]byte, error) {
		return n.snapshot.objects.metadata(n.id, plumbing.BlobObject)
	})
	if err != nil {
		return Location{}, err
	}
	modules := gitconfig.New()
	if err := gitconfig.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(modules); err != nil {
		return Location{}, fmt.Errorf("%s is not valid git config (%w); ask the author to correct it", file, err)
	}
	for _, module := range modules.Section("submodule").Subsections {
		if path.Join(top, module.Option("path")) == link.path {
			return Location{URL: resolveRelative(link.snapshot.location.URL, module.Option("url")), Ref: module.Option("branch")}, nil
		}
	}
	return Location{}, fmt.Errorf("%s does not say where it comes from; ask the author to add it there", file)
}

// resolveRelative reads a submodule URL such as ../tools.git against its parent's. It stays on that host.
func resolveRelative(parent, address string) string {
	addr, err := ParseAddress(parent)
	if err != nil || (!strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../")) {
		return address
	}
	if addr.Web != nil {
		if addr.User != "" {
			addr.Web.User = url.User(addr.User)
		}
		return addr.Web.JoinPath(address).String()
	}
	return strings.TrimSuffix(parent, addr.path) + path.Join(addr.path, address)
}
