package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A candidate is a plugin that was read from its source, and could be installed.
type candidate struct {
	place
	tree     *fetch.Tree // nil if the place is unavailable
	contents *manifest.Plugin
	sums     store.Sums
	digest   string
	release  func() // lets go of its copy in the store, once there is one
}

func (c *candidate) close() {
	if c == nil || c.tree == nil {
		return
	}
	_ = c.tree.Close() // it was only read
	if c.release != nil {
		c.release()
	}
}

func (c *candidate) version() store.Version {
	return store.Version{Version: c.contents.Version, Digest: c.digest, Source: c.source, Commit: c.commit, Manifest: c.entry}
}

func (c *candidate) isMarketplace() bool {
	root, err := fs.Sub(c.tree, c.dir())
	return err == nil && c.listing.Marketplace == "" && hasCatalog(root)
}

// openTree opens source at commit or, with none, where its ref points. It
// corrects source where the server knows better.
func (m *Manager) openTree(ctx context.Context, source *store.Source, commit string, options ...fetch.Option) (*fetch.Tree, error) {
	switch {
	case source.Kind == store.KindExample && m.example == nil:
		return nil, errors.New("this program has no built-in example")
	case source.Kind == store.KindExample:
		return fetch.FromFS(m.example), nil
	case source.Kind == store.KindOpenAI:
		return m.openSnapshot(ctx, *source)
	case commit != "":
		return m.git.OpenAt(ctx, source.Source, commit, options...)
	}
	tree, err := m.git.Open(ctx, source.Source, options...)
	if err == nil {
		source.Source = tree.Source()
	}
	return tree, err
}

// readOptions refine how a candidate is read.
type readOptions struct {
	strict bool
	// have is an installed version, whose unchanged files need no download.
	have *store.Version
}

// read fetches the plugin at a place and loads it. It runs nothing.
func (m *Manager) read(ctx context.Context, at place, o readOptions) (*candidate, error) {
	c := &candidate{place: at}
	if at.unavailable != "" {
		c.contents = &manifest.Plugin{Name: at.name, Refusal: at.unavailable}
		return c, nil
	}
	// Such a package would hold the secrets of every other, and grow at each update.
	if at.source.Local() && m.store.LiesIn(filepath.Join(at.source.Dir, at.source.Path)) {
		return nil, fmt.Errorf("the store, %s, lies inside it; name the plugin's own folder, or move PLUGRACK_HOME", m.Home())
	}
	var options []fetch.Option
	if at.source.Path == "" && o.have == nil {
		options = append(options, fetch.AllFiles)
	}
	var err error
	if at.typed != "" {
		c.tree, err = m.openTarget(ctx, at.typed, &c.source, options...)
	} else {
		c.tree, err = m.openTree(ctx, &c.source, at.commit, options...)
	}
	if err != nil {
		return nil, err
	}
	c.commit = c.tree.Commit()
	if o.have != nil {
		c.tree.Borrow(os.DirFS(m.store.FilesPath(*o.have)))
	}
	if err := c.load(ctx, o.strict); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// load fetches the files, and the submodules that hold a declared part.
func (c *candidate) load(ctx context.Context, strict bool) error {
	options := manifest.Options{Dir: c.dir(), Name: c.name, Folder: folderName(c.source), Entry: c.entry, Strict: strict}
	// A package that is past a limit by its file list alone is refused before its download.
	if _, err := manifest.Files(c.tree, c.dir()); errors.Is(err, manifest.ErrLimit) {
		c.contents = &manifest.Plugin{Name: cmp.Or(c.name, usableName(options.Folder)), Refusal: err.Error()}
		return nil
	}
	for range manifest.MaxDepth {
		if err := c.tree.Fetch(ctx, c.dir()); err != nil {
			return err
		}
		if c.contents = manifest.Load(c.tree, options); len(c.contents.Submodules) == 0 {
			break
		}
		for _, submodule := range c.contents.Submodules {
			if err := c.tree.Mount(ctx, submodule); err != nil {
				return fmt.Errorf("fetch the submodule %s, which holds a part of the plugin: %w", submodule, err)
			}
		}
	}
	if _, err := fs.Stat(c.tree, c.dir()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no folder %q; check the path and the ref", c.source.Repository(), c.dir())
	}
	c.name = c.contents.Name
	if c.contents.Refusal != "" {
		return nil
	}
	var err error
	c.sums, err = store.Sum(c.tree, c.contents.Files)
	c.digest = c.sums.Digest(c.entry)
	return err
}

// digestAt works out a digest from a commit's file list, fetching only its symlinks.
// It is "" for a package that cannot be listed, which loading explains better.
func (m *Manager) digestAt(ctx context.Context, at place) (string, error) {
	tree, err := m.openTree(ctx, &at.source, at.commit)
	if err != nil {
		return "", err
	}
	defer tree.Close()
	if err := tree.FetchLinks(ctx, at.dir()); err != nil {
		return "", err
	}
	if files, err := manifest.Files(tree, at.dir()); err == nil {
		sums, err := store.Sum(tree, files)
		return sums.Digest(at.entry), err
	}
	return "", nil
}
