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
	manifestFile = "ai-plugin.json"
	OriginFile   = "openapi-origin.json"
)

// maxManifestBytes is the size of the largest ai-plugin.json that is read.
const maxManifestBytes = 8 << 20

const originFormat = 1

// Origin says where the files of a snapshot were served, for their relative URLs to be read by.
// It names no local path, so that the same files make the same snapshot on any machine.
type Origin struct {
	Format       int    `json:"format"`
	ManifestURL  string `json:"manifestUrl,omitempty"`
	DocumentURL  string `json:"documentUrl,omitempty"`
	DocumentFile string `json:"documentFile"` // its name in the snapshot
	// References holds, for each file, the file that each of its $refs names.
	References map[string]map[string]string `json:"references,omitempty"`
}

// Snapshot is an OpenAI plugin or a bare document, complete without the network.
type Snapshot struct {
	Manifest   []byte // nil for a bare document
	Document   []byte
	Referenced map[string][]byte // the files that the document refers to, by name
	Origin     Origin
}

// FS lays the snapshot out as a package.
func (s *Snapshot) FS() fs.FS {
	files := fstest.MapFS{OriginFile: {Data: s.encodeOrigin()}, s.Origin.DocumentFile: {Data: s.Document}}
	for name, data := range s.Referenced {
		files[name] = &fstest.MapFile{Data: data}
	}
	if s.Manifest != nil {
		files[manifestFile] = &fstest.MapFile{Data: s.Manifest}
	}
	return files
}

// ReadSnapshot reads the package that FS laid out, or one that holds a manifest and its document.
func ReadSnapshot(fsys fs.FS) (*Snapshot, error) {
	s := &Snapshot{}
	origin, err := textfile.Read(fsys, OriginFile, maxManifestBytes)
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
		return nil, &textfile.Error{File: OriginFile, Cause: fmt.Sprintf("format %d is not known", s.Origin.Format), Hint: "upgrade plugrack, or install the plugin again"}
	}
	s.Manifest, err = textfile.Read(fsys, manifestFile, maxManifestBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Document, err = textfile.Read(fsys, s.Origin.DocumentFile, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	return s, s.readReferenced(fsys)
}

func (s *Snapshot) readReferenced(fsys fs.FS) error {
	s.Referenced = map[string][]byte{}
	size := len(s.Document)
	for _, targets := range s.Origin.References {
		for _, name := range targets {
			if s.Referenced[name] != nil || name == s.Origin.DocumentFile {
				continue
			}
			data, err := textfile.Read(fsys, name, maxReferencedBytes)
			size += len(data)
			switch {
			case size > maxDocumentBytes:
				return errTooManyReferences
			case err == nil:
				s.Referenced[name] = data
			case !errors.Is(err, fs.ErrNotExist): // it was not there when the snapshot was taken
				return err
			}
		}
	}
	return nil
}

// ReadManifest returns nil for a bare document.
func (s *Snapshot) ReadManifest() (*Manifest, error) {
	if s.Manifest == nil {
		return nil, nil
	}
	return readManifest(manifestFile, s.Manifest, absoluteURL(s.Origin.ManifestURL))
}

func (s *Snapshot) encodeOrigin() []byte {
	origin := s.Origin
	origin.Format = originFormat
	encoded, _ := json.MarshalIndent(origin, "", "  ") // a number and strings always encode
	return append(encoded, '\n')
}

// absoluteURL is nil for what names no host.
func absoluteURL(address string) *url.URL {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u
	}
	return nil
}
