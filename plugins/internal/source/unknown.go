package source

import (
	"context"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
)

// unknown stands in for a kind that a newer plugrack wrote.
type unknown struct{}

func (unknown) owns(Source) bool { return false }

func (unknown) parse(Typed) (Source, error) { return Source{}, errOtherKind }

func (unknown) admit(s Source) (Source, error) {
	if s.Kind == "" {
		return Source{}, fault.Invalid.Errorf(`its source has no "url"`)
	}
	return Source{}, fault.NewerFormat.Errorf("its source is of the unknown kind %q; upgrade plugrack", s.Kind)
}

func (unknown) origin(s Source) string { return s.URL + s.Dir }

func (u unknown) open(_ context.Context, _ *Opener, s Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	_, err := u.admit(s)
	return nil, err
}
