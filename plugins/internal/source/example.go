package source

import (
	"context"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Example is the kind of the built-in marketplace, and also what the user types for it.
const Example Kind = "example"

type example struct{}

func (example) owns(s Source) bool { return s.Kind == Example }

func (example) parse(typed Typed) (Source, error) {
	if typed.Text != string(Example) || !typed.Marketplace {
		return Source{}, errOtherKind
	}
	return Source{Kind: Example}.Refine(typed.Ref, typed.Path)
}

func (example) admit(Source) (Source, error) { return Source{Kind: Example}, nil }

func (example) origin(Source) string { return string(Example) }

func (example) open(_ context.Context, o *Opener, _ Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	if o.Example == nil {
		return nil, fault.Unsupported.Errorf("this program has no built-in example")
	}
	return fetch.FromFS(o.Example), nil
}
