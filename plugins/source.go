package plugins

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// parseSource reads a SOURCE, with the flags that may refine it.
func parseSource(text, ref, dir string) (store.Source, error) {
	parsed, err := fetch.ParseSource(text)
	if err != nil {
		return store.Source{}, err
	}
	source, err := refine(store.Source{Source: parsed}, ref, dir)
	if source.Ref == "" {
		source.Ref = marketplace.DefaultRef(source.Source)
	}
	return source, err
}

// parseRemote reads a source that someone else wrote, which may not lead to this machine's files.
func parseRemote(text string) (store.Source, error) {
	source, err := parseSource(text, "", "")
	if err == nil && source.Local() {
		return store.Source{}, fmt.Errorf("%q is a local folder, where a repository is wanted", text)
	}
	return source, err
}

func refine(source store.Source, ref, dir string) (store.Source, error) {
	if ref != "" {
		if !source.Git() {
			return source, fmt.Errorf("%s is no git repository, so it has no ref %q; leave the ref out", source, ref)
		}
		source.Ref = ref
	}
	inside, err := cleanPath(dir)
	source.Path = joinPath(source.Path, inside)
	return source, err
}

// cleanPath accepts a folder inside a source, as people type it.
func cleanPath(typed string) (string, error) {
	clean := path.Clean("./" + typed)
	if !fs.ValidPath(clean) {
		return "", fmt.Errorf("%q leads out of the source; name a folder inside it", typed)
	}
	return clean, nil
}

// joinPath joins folders of a source, whose root is "".
func joinPath(elem ...string) string {
	if joined := path.Join(elem...); joined != "." {
		return joined
	}
	return ""
}

// within reports whether name is dir or lies under it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// folderName names a plugin or a marketplace that nothing else names.
func folderName(source store.Source) string { return path.Base(source.Origin()) }

// usableName is a foreign name, changed only if it could not name a folder.
func usableName(name string) string {
	if manifest.ValidName(name) != nil {
		return manifest.MakeName(name)
	}
	return name
}
