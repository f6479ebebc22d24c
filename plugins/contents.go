package plugins

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"sync"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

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

func contentsKey(name string, v store.Version) string {
	return buildID() + "/" + v.Folder + "/" + name
}

// contents returns what the current version of p declares. The result is shared: do not change it.
func (m *Manager) contents(p *store.Plugin) *manifest.Plugin {
	key := contentsKey(p.Name, p.Current)
	if known, ok := m.packages.Load(key); ok {
		return known.(*manifest.Plugin)
	}
	cached, err := safefile.ReadJSON[cachedContents](m.store.CachePath(p.Current, contentsFile))
	if err != nil || cached.Key != key || cached.Plugin == nil {
		return m.reload(p)
	}
	m.packages.Store(key, cached.Plugin)
	return cached.Plugin
}

// reload is contents, read from the package's files as they are now.
func (m *Manager) reload(p *store.Plugin) *manifest.Plugin {
	contents, err := m.loadVersion(p.Name, p.Current, false)
	if err != nil {
		contents = &manifest.Plugin{Name: p.Name, Version: p.Current.Version, Refusal: err.Error()}
		m.packages.Delete(contentsKey(p.Name, p.Current))
		_ = os.Remove(m.store.CachePath(p.Current, contentsFile))
		return contents
	}
	m.remember(p.Name, p.Current, contents)
	return contents
}

func (m *Manager) remember(name string, v store.Version, contents *manifest.Plugin) {
	light := *contents
	light.Files = nil
	key := contentsKey(name, v)
	m.packages.Store(key, &light)
	if data, err := json.Marshal(cachedContents{key, &light}); err == nil {
		_ = safefile.WriteCache(m.store.CachePath(v, contentsFile), data) // it is read again if this fails
	}
}

func (m *Manager) loadVersion(name string, v store.Version, strict bool) (*manifest.Plugin, error) {
	if _, err := m.store.Locate(v); err != nil {
		return nil, err
	}
	return manifest.Load(fetch.FromFS(m.store.Files(v)), manifest.Options{
		Name: name, Folder: folderName(v.Source), Entry: v.Manifest, Strict: strict,
	}), nil
}
