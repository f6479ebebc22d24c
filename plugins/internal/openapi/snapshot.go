package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// The files of a snapshot, beside its document.
const (
	ManifestFile = "ai-plugin.json"
	OriginFile   = "openapi-origin.json"
)

// MaxManifestBytes is the size of the largest ai-plugin.json that is read.
const MaxManifestBytes = 8 << 20

const originFormat = 1

// Origin says where the files of a snapshot were served, for their relative URLs to be read by.
// It names no local path, so that the same files make the same snapshot on any machine.
type Origin struct {
	Format       int    `json:"format"`
	ManifestURL  string `json:"manifestUrl,omitempty"`
	DocumentURL  string `json:"documentUrl,omitempty"`
	DocumentFile string `json:"documentFile"` // its name in the snapshot
}

// Snapshot is an OpenAI plugin or a bare document, complete without the network.
type Snapshot struct {
	Manifest []byte // nil for a bare document
	Document []byte
	Origin   Origin
}

// FS lays the snapshot out as a package.
func (s *Snapshot) FS() fs.FS {
	origin := s.Origin
	origin.Format = originFormat
	encoded, _ := json.MarshalIndent(origin, "", "  ") // a number and strings always encode
	files := fstest.MapFS{OriginFile: {Data: append(encoded, '\n')}, origin.DocumentFile: {Data: s.Document}}
	if s.Manifest != nil {
		files[ManifestFile] = &fstest.MapFile{Data: s.Manifest}
	}
	return files
}

// ReadSnapshot reads the package that FS laid out, or one that holds a manifest and its document.
func ReadSnapshot(fsys fs.FS) (*Snapshot, error) {
	s := &Snapshot{}
	origin, err := textfile.Read(fsys, OriginFile, MaxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return readFolder(fsys)
	}
	if err != nil {
		return nil, err
	}
	if err := textfile.UnmarshalJSON(OriginFile, origin, &s.Origin); err != nil {
		return nil, err
	}
	if s.Origin.Format != originFormat {
		return nil, &textfile.Error{File: OriginFile, Cause: fmt.Sprintf("format %d is not known", s.Origin.Format), Cure: "upgrade plugrack, or install the plugin again"}
	}
	if s.Manifest, err = textfile.Read(fsys, ManifestFile, MaxManifestBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Document, err = textfile.Read(fsys, s.Origin.DocumentFile, MaxDocumentBytes)
	return s, err
}

// ReadManifest returns nil for a bare document.
func (s *Snapshot) ReadManifest() (*Manifest, error) {
	if s.Manifest == nil {
		return nil, nil
	}
	return ReadManifest(ManifestFile, s.Manifest, absoluteURL(s.Origin.ManifestURL))
}

// Convert converts the document.
func (s *Snapshot) Convert() (*API, error) {
	return Convert(s.Origin.DocumentFile, s.Document, absoluteURL(s.Origin.DocumentURL))
}

// absoluteURL is nil for what names no host.
func absoluteURL(address string) *url.URL {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u
	}
	return nil
}
