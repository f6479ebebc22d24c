package source

import (
	"context"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
)

// folder is the kind of a folder on this machine.
type folder struct{}

// Folder returns the source of the folder at an absolute path.
func Folder(dir string) Source { return Source{Source: fetch.Source{Dir: dir}} }

// IsFolder reports whether s is a folder that is read as it is. Local is true of a file of another kind too.
func (s Source) IsFolder() bool { return folder{}.owns(s) }

func (folder) owns(s Source) bool { return s.Kind == "" && s.Local() }

func (folder) parse(typed Typed) (Source, error) {
	s, err := parseAddress(typed)
	if !s.Local() {
		return Source{}, errOtherKind
	}
	return s, err
}

func (folder) admit(s Source) (Source, error) {
	return Source{}, fault.Invalid.Errorf("%q is a folder of this machine, which only you can name", s.Dir)
}

func (folder) origin(s Source) string { return s.Source.Origin() }

func (folder) open(ctx context.Context, o *Opener, s Source, _ string, options ...fetch.Option) (*fetch.Tree, error) {
	return o.Git.Open(ctx, s.Source, options...)
}
