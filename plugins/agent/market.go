package agent

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// A market is the generated marketplace of one agent. Its catalog names links in
// plugins/, which lead to folders in views/: one rename switches a view, and the
// path that a running agent holds stays good.
type market struct{ dir string }

const (
	linksDir    = "plugins"
	viewsDir    = "views"
	catalogFile = ".claude-plugin/marketplace.json" // the one that all three agents read
)

// is reports whether path is this market's folder. Some agents resolve links before they note a path.
func (m market) is(path string) bool {
	a, errA := os.Stat(m.dir)
	b, errB := os.Stat(path)
	return path == m.dir || errA == nil && errB == nil && os.SameFile(a, b)
}

func (m market) link(name string) string { return filepath.Join(m.dir, linksDir, name) }

// folder returns the name of the folder in views/ that a link leads to.
func (m market) folder(name string) string {
	target, _ := os.Readlink(m.link(name))
	return filepath.Base(target)
}

func (m market) has(name, hash string) bool {
	_, err := os.Stat(filepath.Join(m.link(name), manifestFile))
	return err == nil && strings.HasPrefix(m.folder(name), name+"-"+hash+"-")
}

// put builds v and makes it current. What a failure leaves, list clears.
func (m market) put(ctx context.Context, v *view, hash string) (notes []string, err error) {
	views := filepath.Join(m.dir, viewsDir)
	if err := errors.Join(os.MkdirAll(views, 0o700), os.MkdirAll(filepath.Join(m.dir, linksDir), 0o700)); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(views, v.name+"-"+hash+"-")
	if err != nil {
		return nil, err
	}
	if notes, err = v.build(ctx, dir, hash); err != nil {
		return nil, err
	}
	next := dir + ".link"
	if err := os.Symlink(filepath.Join("..", viewsDir, filepath.Base(dir)), next); err != nil {
		return nil, err
	}
	// A copy of the store that followed links has a folder here.
	if info, err := os.Lstat(m.link(v.name)); err == nil && info.IsDir() {
		_ = os.RemoveAll(m.link(v.name))
	}
	return notes, os.Rename(next, m.link(v.name))
}

// list makes the catalog name exactly these views, and deletes all others.
func (m market) list(views []*view) error {
	type named struct {
		Name   string `json:"name"`
		Source string `json:"source,omitempty"`
	}
	catalog := struct {
		Name    string  `json:"name"`
		Owner   named   `json:"owner"`
		Plugins []named `json:"plugins"`
	}{marketplaceName, named{Name: marketplaceName}, []named{}}
	links, folders := map[string]bool{}, map[string]bool{}
	for _, v := range views {
		catalog.Plugins = append(catalog.Plugins, named{v.name, "./" + linksDir + "/" + v.name})
		links[v.name], folders[m.folder(v.name)] = true, true
	}
	path, want := filepath.Join(m.dir, catalogFile), encode(catalog)
	if have, _ := os.ReadFile(path); !bytes.Equal(have, want) {
		if err := safefile.Write(path, want); err != nil {
			return err
		}
	}
	return errors.Join(m.keepOnly(linksDir, links), m.keepOnly(viewsDir, folders))
}

func (m market) keepOnly(dir string, keep map[string]bool) (err error) {
	entries, _ := os.ReadDir(filepath.Join(m.dir, dir))
	for _, entry := range entries {
		if !keep[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(m.dir, dir, entry.Name())))
		}
	}
	return err
}

// encode is for this package's own types, which always marshal.
func encode(v any) []byte {
	data, _ := textfile.EncodeJSON(v, "  ")
	return data
}
