package openapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/portable"
)

// WellKnownPath is where a host keeps its manifest.
const WellKnownPath = wellKnownDir + "/" + manifestFile

const wellKnownDir = ".well-known"

// Causes that callers tell apart with errors.Is.
var (
	ErrNeither    = errors.New("neither an ai-plugin.json nor an OpenAPI document")
	ErrIncomplete = errors.New("a part of the plugin cannot be had")
)

// Downloader is the part of a web.Transport that snapshots need.
type Downloader interface {
	Get(ctx context.Context, url string, limit int64) (body []byte, finalURL *url.URL, err error)
}

// HasExtension reports whether a file's name is that of JSON or YAML.
func HasExtension(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

// Download takes a snapshot of the manifest or the bare document at address.
func Download(ctx context.Context, client Downloader, address string) (*Snapshot, error) {
	data, from, err := download(ctx, client, address)
	if err != nil {
		return nil, err
	}
	s, m, err := begin(address, from.Path, data, from.String())
	if err != nil {
		return nil, err
	}
	if m == nil {
		return s, s.addReferences(ctx, sameOrigin{client, from}, from)
	}
	if web.OnThisMachine(m.DocumentURL) && !web.OnThisMachine(from) {
		return nil, fmt.Errorf("%s names a document on this machine, %s, which a remote plugin may not read", address, m.DocumentURL)
	}
	return s, s.downloadDocument(ctx, client, m.DocumentURL)
}

// download also returns the address that relative URLs in the file start from.
func download(ctx context.Context, client Downloader, address string) ([]byte, *url.URL, error) {
	limit := int64(maxDocumentBytes)
	if path.Base(address) == manifestFile {
		limit = maxManifestBytes
	}
	data, final, err := client.Get(ctx, address, limit)
	if err != nil {
		return nil, nil, err
	}
	// A redirect that keeps the path is a site that moved. Any other leads to
	// storage, which is not the API's host, by a URL that may differ each time.
	from, err := url.Parse(address)
	if err == nil && final.Path == from.Path {
		from.Scheme = final.Scheme
		from.Host = final.Host
	}
	return textfile.Decode(data), from, err
}

func (s *Snapshot) downloadDocument(ctx context.Context, client Downloader, address *url.URL) error {
	data, from, err := download(ctx, client, address.String())
	if err != nil {
		return fmt.Errorf("%w, the document that api.url names: %w", ErrIncomplete, err)
	}
	s.setDocument(from.Path, data, from.String())
	return s.addReferences(ctx, sameOrigin{client, from}, from)
}

// begin starts a snapshot from its first file, which errors call shown. With no manifest the snapshot is
// complete: it is a bare document, or one whose manifest has a fault for loading to report.
func begin(shown, name string, data []byte, address string) (*Snapshot, *Manifest, error) {
	s := &Snapshot{}
	switch trimmed := bytes.TrimSpace(data); {
	case bytes.HasPrefix(trimmed, []byte("<")):
		return nil, nil, fmt.Errorf("%s is a web page, and %w", shown, ErrNeither)
	case path.Base(name) == manifestFile, isManifest(data):
		s.Manifest = data
		s.Origin.ManifestURL = address
		s.setDocument("", nil, "")
		m, _ := s.ReadManifest()
		return s, m, nil
	case bytes.Contains(data, []byte("openapi")), bytes.Contains(data, []byte("swagger")):
		s.setDocument(name, data, address)
		return s, nil, nil
	}
	return nil, nil, fmt.Errorf("%s is %w", shown, ErrNeither)
}

// setDocument keeps the document's own name if it is a plain one, for diagnostics to point at.
func (s *Snapshot) setDocument(name string, data []byte, address string) {
	name = path.Base(name)
	reserved := strings.EqualFold(name, manifestFile) || strings.EqualFold(name, OriginFile)
	if !HasExtension(name) || portable.ArgumentNames.Clean(name) != name || reserved {
		name = "openapi.yaml"
		if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
			name = "openapi.json"
		}
	}
	s.Document = data
	s.Origin.DocumentFile = name
	s.Origin.DocumentURL = address
}

// ManifestPaths lists where a folder may have its ai-plugin.json.
func ManifestPaths() []string { return []string{WellKnownPath, manifestFile} }

// findManifest returns the path of the ai-plugin.json in a folder, or "".
func findManifest(folder fs.FS) string {
	for _, name := range ManifestPaths() {
		if _, err := fs.Stat(folder, name); err == nil {
			return name
		}
	}
	return ""
}

// ReadLocal takes a snapshot of a manifest, of a folder that holds one, or of a bare document.
// A manifest's document is downloaded only if its folder has no file of that name.
func ReadLocal(ctx context.Context, client Downloader, name string) (*Snapshot, error) {
	name = filepath.Join(name, findManifest(os.DirFS(name)))
	dir := filepath.Dir(name)
	beside := "."
	data, err := textfile.Read(os.DirFS(dir), filepath.Base(name), maxDocumentBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	s, m, err := begin(name, name, data, "")
	if err != nil {
		return nil, err
	}
	if m != nil && filepath.Base(dir) == wellKnownDir {
		dir = filepath.Dir(dir)
		beside = wellKnownDir
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if m == nil {
		return s, s.addReferences(ctx, sameFolder{root.FS()}, folderAddress(filepath.Base(name)))
	}
	err = s.readDocument(root.FS(), beside, m.DocumentURL)
	if errors.Is(err, errNotInFolder) && m.DocumentURL.Host != "" {
		err = s.downloadDocument(ctx, client, m.DocumentURL)
	}
	return s, err
}

// readFolder reads a package that its author laid out: a manifest, and its document beside it.
func readFolder(folder fs.FS) (*Snapshot, error) {
	name := findManifest(folder)
	data, err := textfile.Read(folder, name, maxManifestBytes)
	if err != nil {
		return nil, err
	}
	m, err := readManifest(name, data, nil)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Manifest: data}
	err = s.readDocument(folder, path.Dir(name), m.DocumentURL)
	if errors.Is(err, errNotInFolder) {
		return nil, &textfile.Error{File: name, Cause: err.Error(), Hint: "install the plugin from the host that serves it"}
	}
	return s, err
}

var errNotInFolder = errors.New("is not in the plugin's folder")

// readDocument looks in folder for what a manifest in its sub-folder beside calls address.
func (s *Snapshot) readDocument(folder fs.FS, beside string, address *url.URL) error {
	served := ""
	if address.Host != "" {
		served = address.String()
	}
	base := path.Base(address.Path)
	for _, name := range []string{path.Join(beside, address.Path), path.Join(".", address.Path), path.Join(beside, base), base} {
		if !fs.ValidPath(name) {
			continue
		}
		data, err := textfile.Read(folder, name, maxDocumentBytes)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrNotRegular) {
			continue
		}
		if failed, ok := errors.AsType[*fs.PathError](err); ok { // as for a link that leads out
			return &textfile.Error{File: name, Cause: failed.Err.Error(), Hint: "put a readable copy in the plugin's folder", Err: err}
		}
		if err != nil {
			return err
		}
		s.setDocument(name, data, served)
		return s.addReferences(context.Background(), sameFolder{folder}, folderAddress(name))
	}
	return fmt.Errorf("api.url names %q, which %w", address, errNotInFolder)
}
