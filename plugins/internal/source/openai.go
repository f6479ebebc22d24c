package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const kindOpenAI Kind = "openai"

// openAI is the kind of an OpenAI plugin or a bare OpenAPI document, at a URL or in a file.
type openAI struct{}

func apiSource(u *url.URL) Source {
	return Source{Kind: kindOpenAI, Source: fetch.Source{URL: u.String()}}
}

func (openAI) owns(s Source) bool { return s.Kind == kindOpenAI }

func (openAI) parse(typed Typed) (Source, error) {
	if typed.Marketplace {
		return Source{}, errOtherKind
	}
	s, err := repository{}.parse(typed)
	if err == nil && s.Local() && isLocalAPI(s.LocalPath()) {
		return Source{Kind: kindOpenAI, Source: fetch.Source{Dir: s.LocalPath()}}, nil
	}
	u := webAddress(typed.Text)
	if u != nil && openapi.HasExtension(u.Path) && typed.Ref+typed.Path == "" && (err != nil || !surelyGit(s)) {
		return apiSource(u), web.CheckEndpoint(u)
	}
	return Source{}, errOtherKind
}

func (openAI) admit(s Source) (Source, error) {
	return Source{Kind: kindOpenAI, Source: fetch.Source{URL: s.URL}}, nil
}

func (openAI) origin(s Source) string { return s.URL + s.Dir }

// open reads the plugin as it is now, as a package.
func (openAI) open(ctx context.Context, o *Opener, s Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	if err := checkShareable(s.URL); err != nil {
		return nil, err
	}
	take := openapi.Download
	if s.Local() {
		take = openapi.ReadLocal
	}
	snapshot, err := take(ctx, web.DefaultTransport, cmp.Or(s.Dir, s.URL))
	if errors.Is(err, openapi.ErrNeither) && s.Local() {
		return nil, fmt.Errorf("%w; for any other plugin, name its folder", err)
	}
	if err != nil {
		return nil, err
	}
	return fetch.FromFS(snapshot.FS()), nil
}

func apiGuesses(u *url.URL) []Source {
	wellKnown := u.JoinPath(openapi.WellKnownPath)
	wellKnown.RawQuery = ""
	return []Source{apiSource(wellKnown), apiSource(u)}
}

func notAPI(err error) bool {
	if _, answered := errors.AsType[*web.StatusError](err); answered {
		return !errors.Is(err, openapi.ErrIncomplete)
	}
	return errors.Is(err, openapi.ErrNeither)
}

// isLocalAPI reports whether name is a file, or a folder that has an ai-plugin.json and is no other plugin.
func isLocalAPI(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return err == nil
	}
	return manifest.NewRepository(os.DirFS(name)).Summarize(".", nil).OpenAI
}
