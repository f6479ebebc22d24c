package fetch

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

func (g *gitFS) submodules() []string {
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

func (g *gitFS) mount(ctx context.Context, name string) error {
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
	src, err := g.submoduleSource(ctx, n)
	if err != nil {
		return fmt.Errorf("submodule %s: %w", name, err)
	}
	mounted, err := g.top.client.openSnapshot(ctx, src, ref{n.id, n.id}, false)
	if err != nil {
		return fmt.Errorf("submodule %s: %w", name, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mounts[n.path] != nil {
		mounted.objects.close() // Another call came first.
		return nil
	}
	g.mounts[n.path] = mounted
	return nil
}

func (g *gitFS) mountPoint(s *snapshot) string {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for at, mounted := range g.mounts {
		if mounted == s {
			return at
		}
	}
	return "."
}

// submoduleSource looks a gitlink up in the .gitmodules of the repository that holds it.
func (g *gitFS) submoduleSource(ctx context.Context, link node) (Source, error) {
	top := g.mountPoint(link.snapshot)
	file := path.Join(top, ".gitmodules")
	if err := g.fetch(ctx, []string{file}, allContent); err != nil {
		return Source{}, err
	}
	data, err := at(g, "read", file, true, func(n node) ([]byte, error) {
		return n.snapshot.objects.metadata(n.id, plumbing.BlobObject)
	})
	if err != nil {
		return Source{}, err
	}
	modules, err := parseConfig(file, string(data))
	if err != nil {
		return Source{}, err
	}
	for _, s := range modules {
		if s.section == "submodule" && s.name == "path" && path.Join(top, s.value) == link.path {
			get := func(name string) string { return gitConfig(modules).get("submodule", s.subsection, name) }
			return Source{URL: resolveRelative(link.snapshot.source.URL, get("url")), Ref: get("branch")}, nil
		}
	}
	return Source{}, fmt.Errorf("%s does not say where it comes from; ask the author to add it there", file)
}

// resolveRelative reads a submodule URL such as ../tools.git against its parent's. It stays on that host.
func resolveRelative(parent, address string) string {
	addr, err := parseAddress(parent)
	if err != nil || (!strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../")) {
		return address
	}
	if addr.web != nil {
		return addr.web.JoinPath(address).String()
	}
	return strings.TrimSuffix(parent, addr.path) + path.Join(addr.path, address)
}
