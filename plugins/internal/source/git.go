package source

import (
	"context"
	"errors"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
)

// repository is the kind of a git repository, over HTTPS or SSH.
type repository struct{}

func (repository) owns(s Source) bool { return s.Kind == "" && s.URL != "" }

func (repository) parse(typed Typed) (Source, error) {
	s, err := parseAddress(typed)
	if err == nil && s.Ref == "" {
		s.Ref = marketplace.DefaultRef(s.Source)
	}
	return s, err
}

func (repository) admit(s Source) (Source, error) {
	admitted, err := ParseRemote(s.URL)
	admitted.Ref = ""
	return admitted, err
}

func (repository) origin(s Source) string { return s.Source.Origin() }

func (repository) open(ctx context.Context, o *Opener, s Source, commit string, options ...fetch.Option) (*fetch.Tree, error) {
	if commit != "" {
		return o.Git.OpenAt(ctx, s.Source, commit, options...)
	}
	return o.Git.Open(ctx, s.Source, options...)
}

func notRepository(err error) bool {
	_, answered := errors.AsType[*web.StatusError](err)
	return answered || errors.Is(err, fetch.ErrNotRepository) || errors.Is(err, fetch.ErrAuth)
}

// ParseRemote reads the address of a repository that someone else wrote, which may not lead to this machine's files.
func ParseRemote(text string) (Source, error) {
	s, err := repository{}.parse(Typed{Text: text})
	if err == nil && s.Local() {
		return Source{}, fault.Invalid.Errorf("%q is a local folder, where a repository is wanted", text)
	}
	return s, err
}

// parseAddress reads a repository's address or a folder's path.
func parseAddress(typed Typed) (Source, error) {
	parsed, err := fetch.ParseSource(typed.Text)
	if err != nil {
		return Source{}, err
	}
	return Source{Source: parsed}.Refine(typed.Ref, typed.Path)
}

func surelyGit(s Source) bool {
	return s.Ref+s.Path != "" || strings.HasSuffix(s.URL, ".git") || strings.HasPrefix(s.Repository(), "github.com/")
}
