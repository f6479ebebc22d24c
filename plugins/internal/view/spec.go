// Package view builds the copy of a plugin that one agent runs.
//
// A view is the package, copied whole. Laid over it are only the gateway in place of each
// server, the user's switches, and what the agent would otherwise lose or misread.
// It is known by the digest of its inputs: the same inputs give the same bytes in the same place.
package view

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// format is part of every digest. Raise it when the same inputs should give another view.
const format = 3

// Spec is all that a view is made from.
type Spec struct {
	Dialect *Dialect
	Name    string // the plugin's name in the agent
	Plugin  string // and in the store
	// KeepName is set if the manifest may go on giving another name, as it would in a native install.
	KeepName bool

	Version       string           // changes whenever the package's files do
	PackageDigest string           // tells the gateway which version a session has
	Package       *manifest.Plugin `json:"-"` // as this agent reads it
	Entry         json.RawMessage  `json:"-"` // what the catalog's entry adds
	Files         fs.FS            `json:"-"`
	Modules       string           // the node_modules that the install made, if it did

	Store    string
	Project  string `json:",omitempty"` // the key of the project whose plugin it is
	Launcher string
	Data     string
	Settings map[string]string // never a sensitive one

	Skills []manifest.Skill // those that are on
	// SkillNames holds the names in the agent of those that cannot have their own.
	SkillNames map[string]string `json:",omitempty"`
	Servers    []Server
	Parts      []manifest.Part
}

// Server is a server that is on, with the way in which the agent reaches it.
type Server struct {
	manifest.Server
	Alias  string // its name in the agent
	Shared string // its key, if several plugins declare it
	Direct bool
}

// Digest identifies the view that s gives in the folder dir.
func (s *Spec) Digest(dir string) string {
	sum := sha256.New()
	inputs := *s
	inputs.Dialect = nil
	_ = json.NewEncoder(sum).Encode([]any{format, dir, s.Dialect.Agent, inputs}) // plain data always encodes
	return fmt.Sprintf("%x", sum.Sum(nil)[:4])
}

// ManifestVersion is the version that the view's manifest gives, or "".
// Agents name a folder after it, so one that is no safe name is left out.
func (s *Spec) ManifestVersion() string {
	version := s.Package.Version
	if len(version) > 100 || strings.HasPrefix(version, ".") || !consistsOf(version, ".+-_") {
		return ""
	}
	return version
}

// scopeFlags tell the launcher whose set the plugin is in.
func (s *Spec) scopeFlags() []string {
	if s.Project == "" {
		return nil
	}
	return []string{"--project-key", s.Project}
}

// NeedsLauncher reports whether the view may start plugrack.
func (s *Spec) NeedsLauncher() bool { return len(s.Servers)+len(s.parts(manifest.PartHooks)) > 0 }

func (s *Spec) parts(kind manifest.PartKind) []manifest.Part {
	var parts []manifest.Part
	for _, part := range s.Parts {
		if part.Kind == kind {
			parts = append(parts, part)
		}
	}
	return parts
}

// consistsOf reports whether text has only ASCII letters, digits and the characters in extra.
func consistsOf(text, extra string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+extra) == ""
}
