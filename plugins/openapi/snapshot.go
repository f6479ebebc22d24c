package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// The files of a snapshot. The document's name says nothing of its syntax, as JSON is YAML too.
const (
	ManifestFile = "ai-plugin.json"
	DocumentFile = "openapi.yaml"
	OriginFile   = "openapi-origin.json"
)

// MaxManifestBytes is the size of the largest ai-plugin.json that is read.
const MaxManifestBytes = 8 << 20

const originVersion = 1

// Origin says where the files of a snapshot were served, for their relative URLs to be read by.
// It names no local path, so that the same files make the same snapshot on any machine.
type Origin struct {
	Version  int    `json:"version"`
	Manifest string `json:"manifest,omitempty"`
	Document string `json:"document,omitempty"`
}

// Snapshot is an OpenAI plugin or a bare document, complete without the network.
type Snapshot struct {
	Manifest []byte // nil for a bare document
	Document []byte
	Origin   Origin
}

// Files lays the snapshot out as a package.
func (s *Snapshot) Files() map[string][]byte {
	s.Origin.Version = originVersion
	origin, _ := json.MarshalIndent(s.Origin, "", "  ") // a number and strings always encode
	files := map[string][]byte{OriginFile: append(origin, '\n'), DocumentFile: s.Document}
	if s.Manifest != nil {
		files[ManifestFile] = s.Manifest
	}
	return files
}

// ReadSnapshot reads the package that Files laid out.
func ReadSnapshot(fsys fs.FS) (*Snapshot, error) {
	s := &Snapshot{}
	origin, err := textfile.Read(fsys, OriginFile, MaxManifestBytes)
	if err != nil {
		return nil, err
	}
	if err := textfile.UnmarshalJSON(OriginFile, origin, &s.Origin); err != nil {
		return nil, err
	}
	if s.Origin.Version != originVersion {
		return nil, &textfile.Error{File: OriginFile, Cause: fmt.Sprintf("format %d is not known", s.Origin.Version), Cure: "upgrade plugrack, or install the plugin again"}
	}
	if s.Manifest, err = textfile.Read(fsys, ManifestFile, MaxManifestBytes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Document, err = textfile.Read(fsys, DocumentFile, MaxDocumentBytes)
	return s, err
}

// ReadManifest returns nil for a bare document.
func (s *Snapshot) ReadManifest() (*Manifest, error) {
	if s.Manifest == nil {
		return nil, nil
	}
	return ReadManifest(ManifestFile, s.Manifest, absoluteURL(s.Origin.Manifest))
}

// Convert converts the document.
func (s *Snapshot) Convert() (*API, error) {
	return Convert(DocumentFile, s.Document, absoluteURL(s.Origin.Document))
}

// absoluteURL is nil for what names no host.
func absoluteURL(address string) *url.URL {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u
	}
	return nil
}
