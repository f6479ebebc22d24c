// Package source says where plugins and marketplaces come from, and opens those places.
//
// Each kind of source is one file, and one line in the list of kinds.
package source

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/plain"
)

// Kind names a kind of source in the state and in lockfiles. It is empty for a git repository and for a folder.
type Kind string

// kinds are asked in this order whether a text is theirs. Git comes last, and takes what is left.
var kinds = []kind{example{}, refused{}, catalogFile{}, server{}, openAI{}, folder{}, repository{}}

// A kind is all that differs between sources.
type kind interface {
	// owns reports whether s is of this kind.
	owns(s Source) bool
	// parse reads what the user typed, with no network. It returns errOtherKind for a text that is not its own.
	parse(typed Typed) (Source, error)
	// admit checks a source that someone else wrote, as in a lockfile.
	admit(s Source) (Source, error)
	// origin names the place however it is spelt, without ref or path.
	origin(s Source) string
	// open returns the files at commit or, with none, as they are now.
	open(ctx context.Context, o *Opener, s Source, commit string, options ...fetch.Option) (*fetch.Tree, error)
}

// Source is where a plugin or a marketplace comes from.
type Source struct {
	Kind Kind `json:"kind,omitempty"`
	fetch.Source
	Skills Skills `json:"skills,omitempty"`
	// Server is set for a plain MCP server, and nothing else is.
	Server plain.Definition `json:"server,omitempty"`
}

func (s Source) kind() kind {
	for _, k := range kinds {
		if k.owns(s) {
			return k
		}
	}
	return unknown{}
}

// Repository names the place however its URL is spelt, without ref or path.
func (s Source) Repository() string { return s.kind().origin(s) }

// Origin is what data and secrets belong to, together with a name.
func (s Source) Origin() string {
	if s.Path == "" {
		return s.Repository() // it may be a URL, which Join would mangle
	}
	return filepath.Join(s.Repository(), s.Path)
}

// Git reports whether the source has commits.
func (s Source) Git() bool { return repository{}.owns(s) }

// Root is Path as a name in the source's tree.
func (s Source) Root() string { return cmp.Or(s.Path, ".") }

// BaseName names a plugin or a marketplace that nothing else names.
func (s Source) BaseName() string {
	if s.Server != "" {
		return s.Server.Server().Name
	}
	return path.Base(s.Origin())
}

func (s Source) String() string {
	if s.Kind != "" {
		return s.Origin()
	}
	return s.Source.String()
}

// Refine returns s at another ref, and in a folder under its own. Either may be empty.
func (s Source) Refine(ref, dir string) (Source, error) {
	if ref != "" {
		if !s.Git() {
			return s, fault.Invalid.Errorf("%s is no git repository, so it has no ref %q; leave the ref out", s, ref)
		}
		s.Ref = ref
	}
	inside, err := CleanPath(dir)
	if err != nil {
		return s, err
	}
	s.Path = path.Join(s.Path, inside)
	if s.Path == "." {
		s.Path = ""
	}
	return s, nil
}

// Admit checks a source that someone else wrote, which may not lead to this machine's files.
func Admit(s Source) (Source, error) {
	admitted, err := s.kind().admit(s)
	if err != nil {
		return Source{}, err
	}
	admitted.Skills = s.Skills // they are only looked up among its folders
	return admitted.Refine(s.Ref, s.Path)
}

// CleanPath accepts a folder inside a source, as people type it.
func CleanPath(typed string) (string, error) {
	clean := path.Clean("./" + typed)
	if !fs.ValidPath(clean) {
		return "", fault.Invalid.Errorf("%q leads out of the source; name a folder inside it", typed)
	}
	return clean, nil
}
