package offer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A Candidate is a plugin that was read from its source, and could be installed.
type Candidate struct {
	Place
	Tree     *fetch.Tree // nil if the place is unavailable
	Contents *manifest.Plugin
	Sums     store.Sums
	Digest   string

	hasOptional bool // a submodule that holds no declared part is mounted
	indexOnce   sync.Once
	index       map[string]string // from a path in the package to one in Tree
}

// Close lets go of the candidate's files. It may be called on nil.
func (c *Candidate) Close() {
	if c != nil && c.Tree != nil {
		_ = c.Tree.Close() // it was only read
	}
}

// Version is the record that c would have in the store, but for its folder.
func (c *Candidate) Version() store.Version {
	return store.Version{Version: c.Contents.Version, Digest: c.Digest, Source: c.Source, Commit: c.Commit, Manifest: c.Entry}
}

// IsMarketplace reports whether the user has named a source that holds a catalog.
func (c *Candidate) IsMarketplace() bool {
	root, err := fs.Sub(c.Tree, c.Source.Root())
	return err == nil && c.Listing.Marketplace == "" && HasCatalog(root)
}

// Open opens a file by its path in the package.
func (c *Candidate) Open(name string) (fs.File, error) {
	c.indexOnce.Do(func() {
		c.index = make(map[string]string, len(c.Contents.Files))
		for _, file := range c.Contents.Files {
			c.index[file.Path] = file.Source
		}
	})
	inTree, found := c.index[name]
	if !found {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return c.Tree.Open(inTree)
}

// ReadOptions refine how a candidate is read.
type ReadOptions struct {
	Strict bool
	// Have is an installed version, whose unchanged files need no download.
	Have *store.Version
	// Copy is another program's copy of the plugin, which serves likewise.
	Copy fs.FS

	declaredOnly bool // fetch only the submodules that hold a declared part
}

// Read fetches the plugin at a place and loads it.
func (f *Finder) Read(ctx context.Context, at Place, o ReadOptions) (*Candidate, error) {
	c := &Candidate{Place: at}
	if at.Unavailable != "" {
		c.Contents = &manifest.Plugin{Name: at.Name, Refusal: at.Unavailable}
		return c, nil
	}
	// Such a package would hold the secrets of every other, and grow at each update.
	if at.Source.Local() && f.store.LiesIn(at.Source.LocalPath()) {
		return nil, fault.Invalid.Errorf("the store, %s, lies inside it; name the plugin's own folder, or move PLUGRACK_HOME", f.store.Root())
	}
	var options []fetch.Option
	if at.Source.Path == "" && o.Have == nil && o.Copy == nil && !at.onlySkills() {
		options = append(options, fetch.AllFiles)
	}
	var err error
	if at.typed != "" {
		var opened source.Opened
		opened, err = f.sources.OpenTyped(ctx, at.typed, at.Source, options...)
		c.Tree = opened.Tree
		c.Source = opened.Source
		c.Values = opened.Values
	} else {
		c.Tree, c.Source, err = f.sources.Open(ctx, at.Source, at.Commit, options...)
	}
	if err != nil {
		return nil, err
	}
	c.Commit = c.Tree.Commit()
	if o.Have != nil {
		c.Tree.Borrow(os.DirFS(f.store.FilesPath(*o.Have)))
	} else if o.Copy != nil {
		c.Tree.Borrow(o.Copy)
	}
	if err := c.load(ctx, o); err != nil {
		c.Close()
		return nil, err
	}
	if c.Contents.Refusal != "" && c.hasOptional {
		c.Close()
		o.declaredOnly = true
		return f.Read(ctx, at, o)
	}
	return c, nil
}

// load fetches the package and reads it.
func (c *Candidate) load(ctx context.Context, o ReadOptions) (err error) {
	options := manifest.Options{Dir: c.Source.Root(), Name: c.Name, Folder: c.Source.BaseName(), Entry: c.Entry, Strict: o.Strict}
	if c.onlySkills() {
		err = c.loadSkills(ctx, options)
	} else {
		err = c.loadWhole(ctx, options, o.declaredOnly)
	}
	if err != nil {
		return err
	}
	c.Name = c.Contents.Name
	if c.Contents.Refusal != "" {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err // or a cancelled submodule would pass for one that cannot be had
	}
	c.Sums, err = store.Sum(c.Tree, c.Contents.Files)
	c.Digest = c.Sums.Digest(c.Entry)
	return err
}

// loadWhole fetches the files, and the submodules that the plugin may use.
func (c *Candidate) loadWhole(ctx context.Context, options manifest.Options, declaredOnly bool) error {
	dir := options.Dir
	mayBeCollection := c.mayBeCollection()
	if mayBeCollection {
		options.Entry = nil
	}
	// A package that is past a limit by its file list alone is refused before its download.
	if _, err := manifest.Files(c.Tree, dir); errors.Is(err, manifest.ErrLimit) {
		c.Contents = &manifest.Plugin{Name: cmp.Or(c.Name, UsableName(options.Folder)), Refusal: err.Error()}
		return nil
	}
	tried := map[string]bool{}
	for range manifest.MaxDepth {
		if err := c.Tree.Fetch(ctx, dir); err != nil {
			return err
		}
		c.Contents = manifest.Load(c.Tree, options)
		mounted := !declaredOnly && c.mountOptional(ctx, tried)
		if len(c.Contents.Submodules) == 0 && !mounted {
			break
		}
		for _, submodule := range c.Contents.Submodules {
			if err := c.Tree.Mount(ctx, submodule); err != nil {
				return fmt.Errorf("fetch the submodule %s, which holds a part of the plugin: %w", submodule, err)
			}
		}
	}
	if _, err := fs.Stat(c.Tree, dir); errors.Is(err, fs.ErrNotExist) {
		return fault.Unknown.Errorf("%s has no folder %q; check the path and the ref", c.Source.Repository(), dir)
	}
	if !mayBeCollection {
		return nil
	}
	c.Entry = c.entryForCollection()
	if c.Entry != nil {
		options.Entry = c.Entry
		c.Contents = manifest.Load(c.Tree, options)
	}
	return nil
}

// mountOptional reports whether it has mounted any submodule. One that cannot be had stays among the plugin's gaps.
func (c *Candidate) mountOptional(ctx context.Context, tried map[string]bool) (mounted bool) {
	for _, submodule := range c.Contents.OptionalSubmodules {
		if !tried[submodule] && c.Tree.Mount(ctx, submodule) == nil {
			mounted = true
			c.hasOptional = true
		}
		tried[submodule] = true
	}
	return mounted
}
