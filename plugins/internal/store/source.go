package store

import (
	"path/filepath"

	"github.com/plugrack/plugrack/fetch"
)

// Kind tells the sources that are neither a git repository nor a folder.
type Kind string

// The kinds of Source.
const (
	KindExample Kind = "example"
	KindOpenAI  Kind = "openai"
)

// Source is where a plugin or a marketplace comes from.
type Source struct {
	Kind Kind `json:"kind,omitempty"`
	fetch.Source
}

// Repository names the place however its URL is spelt, without ref or path.
func (s Source) Repository() string {
	switch s.Kind {
	case KindExample:
		return string(s.Kind)
	case KindOpenAI:
		return s.URL + s.Dir
	default:
		return s.Source.Origin()
	}
}

// Origin is what data and secrets belong to, together with a name.
func (s Source) Origin() string { return filepath.Join(s.Repository(), s.Path) }

// Git reports whether the source has commits.
func (s Source) Git() bool { return s.Kind == "" && s.URL != "" }

func (s Source) String() string {
	if s.Kind != "" {
		return s.Repository()
	}
	return s.Source.String()
}
