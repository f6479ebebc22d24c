package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/internal/source"
)

// lockFormat is the version of the lockfile. Format 1 is the same, with fewer keys.
const lockFormat = 2

const maxLockBytes = 64 << 20

// Lockfile is a set-up that another machine can reproduce. It holds no secret and no local path.
type Lockfile struct {
	Format       int                 `json:"format"`
	Marketplaces []LockedMarketplace `json:"marketplaces"`
	Plugins      []LockedPlugin      `json:"plugins"`
	// Off names the user's own plugins that a project turns off.
	Off []string `json:"off,omitempty"`
}

// LockedSource is a Source, of which a local one keeps only its folder's name.
type LockedSource struct {
	Kind  source.Kind `json:"kind,omitempty"`
	URL   string      `json:"url,omitempty"`
	Local string      `json:"local,omitempty"`
	// Folder stands in for Local in a project's lockfile. It starts at the repository's root.
	Folder string           `json:"folder,omitempty"`
	Ref    string           `json:"ref,omitempty"`
	Path   string           `json:"path,omitempty"`
	Skills source.Skills    `json:"skills,omitempty"`
	Server plain.Definition `json:"server,omitempty"`
}

// LockedMarketplace has no commit: that would change the file at each refresh, and fixes no plugin.
type LockedMarketplace struct {
	Name     string       `json:"name"`
	Source   LockedSource `json:"source"`
	Sparse   []string     `json:"sparse,omitempty"`
	Catalog  string       `json:"catalog,omitempty"`
	Disabled bool         `json:"disabled,omitempty"`
}

// LockedPlugin is one exact version, with its switches.
type LockedPlugin struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Listing
	Source LockedSource `json:"source"`
	Commit string       `json:"commit,omitempty"`
	Digest string       `json:"digest"`
	Switches
	Rules    []Rule          `json:"rules,omitempty"`
	Manifest json.RawMessage `json:"manifest,omitempty"`
}

// Rule is a rule that restricts the tool calls of a plugin, of one of its servers, or of one tool.
type Rule struct {
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Rule   string `json:"rule"`
}

func lockSource(s source.Source) LockedSource {
	locked := LockedSource{Kind: s.Kind, URL: s.URL, Ref: s.Ref, Path: s.Path, Skills: s.Skills, Server: s.Server}
	if s.Local() {
		locked.Local = filepath.Base(s.Dir)
	}
	return locked
}

// Admit checks the source as it would a catalog's.
func (l LockedSource) Admit() (source.Source, error) {
	if l.Folder != "" {
		return source.Source{}, fault.Unsupported.Errorf("it lies in its project's folder %q", l.Folder).With(fault.SyncProject)
	}
	if l.Local != "" {
		return source.Source{}, fault.Unsupported.Errorf("it came from a local folder, %q, which a lockfile cannot bring; copy that here and install from it", l.Local)
	}
	return source.Admit(source.Source{Kind: l.Kind, Source: fetch.Source{URL: l.URL, Ref: l.Ref, Path: l.Path}, Skills: l.Skills, Server: l.Server})
}

// Matches reports whether m is set up as l says.
func (l LockedMarketplace) Matches(m *Marketplace) bool {
	return l.Source == lockSource(m.Source) && sameSet(l.Sparse, m.Sparse) && l.Catalog == m.Catalog && l.Disabled == m.Disabled
}

// ReadLockfile reads a lockfile, which errors call name. Its values are foreign, and still to be checked.
func ReadLockfile(name string, r io.Reader) (*Lockfile, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxLockBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxLockBytes {
		return nil, fmt.Errorf("%s is past the limit of 64 MiB for a lockfile", name)
	}
	var lock Lockfile
	data = textfile.Decode(data)
	err = textfile.UnmarshalJSON(name, data, &lock)
	switch conflict := bytes.Index(data, []byte("\n<<<<<<< ")); {
	case err != nil && (conflict >= 0 || bytes.HasPrefix(data, []byte("<<<<<<< "))):
		return nil, fault.Invalid.Errorf("%s:%d: it has a merge conflict; resolve that first", name, bytes.Count(data[:conflict+1], []byte("\n"))+1)
	case lock.Format > lockFormat:
		return nil, fault.NewerFormat.Errorf("%s has format %d, from a newer plugrack; upgrade this one", name, lock.Format)
	case err != nil:
		return nil, err
	case lock.Format < 1 || lock.Plugins == nil:
		return nil, fault.Invalid.Errorf(`%s is no lockfile: it lacks "format" or "plugins"`, name).With(fault.Lock)
	}
	err = errors.Join(
		checkKeys(data),
		checkNames("marketplace", lock.Marketplaces, func(m LockedMarketplace) string { return m.Name }),
		checkNames("plugin", lock.Plugins, func(p LockedPlugin) string { return p.Name }),
	)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &lock, nil
}

// checkKeys refuses a misspelt key, which could otherwise turn on a plugin that was meant to be off.
func checkKeys(data []byte) error {
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(Lockfile)); err != nil {
		return fault.Invalid.Errorf("%w; mend its spelling, or remove it", err)
	}
	return nil
}

// checkNames catches what a merge of two lockfiles leaves.
func checkNames[T any](what string, items []T, nameOf func(T) string) error {
	seen := map[string]bool{}
	for i, item := range items {
		key := strings.ToLower(nameOf(item))
		switch {
		case key == "":
			return fmt.Errorf(`%s %d has no "name"; give it one`, what, i+1)
		case seen[key]:
			return fmt.Errorf("the %s %q is listed twice; keep one", what, nameOf(item))
		}
		seen[key] = true
	}
	return nil
}
