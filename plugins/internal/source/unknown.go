package source

import (
	"cmp"
	"context"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Lost is the source of a plugin that was recovered from its files alone.
var Lost = Source{Kind: "lost"}

// unknown stands in for Lost, and for a kind that a newer plugrack wrote.
type unknown struct{}

func (unknown) owns(Source) bool { return false }

func (unknown) parse(Typed) (Source, error) { return Source{}, errOtherKind }

func (unknown) admit(s Source) (Source, error) {
	if s == Lost {
		return Source{}, fault.Unknown.Errorf("its source was lost with state.json; install it again, or restore a lockfile")
	}
	if s.Kind == "" {
		return Source{}, fault.Invalid.Errorf(`its source has no "url"`)
	}
	return Source{}, fault.NewerFormat.Errorf("its source is of the unknown kind %q; upgrade plugrack", s.Kind)
}

func (unknown) origin(s Source) string { return cmp.Or(s.URL+s.Dir, "an unknown source") }

func (u unknown) open(_ context.Context, _ *Opener, s Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	_, err := u.admit(s)
	return nil, err
}
