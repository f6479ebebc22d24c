// Package contents knows what each installed version declares, without loading it again each time.
package contents

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"sync"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Cache holds loaded packages in memory, and beside their versions on disk.
type Cache struct {
	store  *store.Store
	loaded sync.Map // from Key to *manifest.Plugin
}

// New returns the cache of a store.
func New(s *store.Store) *Cache { return &Cache{store: s} }

// cachedContents spares a list, and each gateway's start, from parsing every skill again.
type cachedContents struct {
	Key    string           `json:"key"`
	Plugin *manifest.Plugin `json:"plugin"`
}

const contentsFile = "contents.json"

// buildID tells builds apart, since another may read the same files otherwise.
var buildID = sync.OnceValue(func() string {
	var version string
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(version, "+", info.Size())
	}
	return version
})

// Key changes whenever loading v might give another result.
func Key(name string, v store.Version) string {
	return buildID() + "/" + v.Folder + "/" + name
}

// Of returns what the current version of p declares. The result is shared: do not change it.
func (c *Cache) Of(p *store.Plugin) *manifest.Plugin {
	key := Key(p.Name, p.Current)
	if known, ok := c.loaded.Load(key); ok {
		return known.(*manifest.Plugin)
	}
	cached, err := safefile.ReadJSON[cachedContents](c.store.CachePath(p.Current, contentsFile))
	if err != nil || cached.Key != key || cached.Plugin == nil {
		return c.Reload(p)
	}
	cached.Plugin.Derived.Kept = c.derived(p.Current)
	c.loaded.Store(key, cached.Plugin)
	return cached.Plugin
}

// OfAll is Of for each plugin.
func (c *Cache) OfAll(plugins []*store.Plugin) []*manifest.Plugin { return parallel.Map(plugins, c.Of) }

// Reload is Of, read from the package's files as they are now.
func (c *Cache) Reload(p *store.Plugin) *manifest.Plugin {
	contents, err := c.Load(p.Name, p.Current, false)
	if err != nil {
		contents = &manifest.Plugin{Name: p.Name, Version: p.Current.Version, Refusal: err.Error()}
		c.loaded.Delete(Key(p.Name, p.Current))
		_ = os.Remove(c.store.CachePath(p.Current, contentsFile))
		return contents
	}
	c.Remember(p.Name, p.Current, contents)
	return contents
}

// Remember keeps what was loaded of a version before it was stored.
func (c *Cache) Remember(name string, v store.Version, contents *manifest.Plugin) {
	light := *contents
	light.Files = nil
	light.Derived = manifest.Derived{Made: c.keep(v, contents.Derived.Made), Kept: c.derived(v)}
	key := Key(name, v)
	c.loaded.Store(key, &light)
	_ = safefile.WriteCacheJSON(c.store.CachePath(v, contentsFile), cachedContents{key, &light}) // it is read again if this fails
}

// derived holds what loading v has made. Unlike the contents, that outlasts the build that made it.
func (c *Cache) derived(v store.Version) fs.FS { return os.DirFS(c.store.CachePath(v, ".")) }

// keep writes derived files beside v, and returns those that must stay in memory since they could not be written.
func (c *Cache) keep(v store.Version, files map[string][]byte) (unwritten map[string][]byte) {
	unwritten = maps.Clone(files)
	maps.DeleteFunc(unwritten, func(name string, data []byte) bool {
		return safefile.WriteCache(c.store.CachePath(v, name), data) == nil
	})
	return unwritten
}

// Load reads any stored version, and keeps nothing.
func (c *Cache) Load(name string, v store.Version, strict bool) (*manifest.Plugin, error) {
	if _, err := c.store.Locate(v); err != nil {
		return nil, err
	}
	return manifest.Load(fetch.FromFS(c.store.Files(v)), manifest.Options{
		Name: name, Folder: v.Source.BaseName(), Entry: v.Manifest, Strict: strict, Derived: c.derived(v),
	}), nil
}
