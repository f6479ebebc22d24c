package plugins

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/openapi"
	"github.com/plugrack/plugrack/plugins/store"
)

// parseTarget is parseSource for what the user typed, which may also be an OpenAI plugin or an
// OpenAPI document. It uses no network, so a URL that could be either is left for openTarget.
func parseTarget(target string, o InstallOptions) (store.Source, error) {
	source, err := parseSource(target, o.Ref, o.Path)
	if err != nil {
		return source, err
	}
	if source.Local() {
		if name := filepath.Join(source.Dir, source.Path); isLocalAPI(name) {
			return store.Source{Kind: store.KindOpenAI, Source: fetch.Source{Dir: name}}, nil
		}
		return source, nil
	}
	if u := webAddress(source); u != nil {
		// A git URL has no query, so parseSource dropped it.
		_, u.RawQuery, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(target), "#"), "?")
		if u.RawQuery != "" || openapi.HasExtension(u.Path) {
			return apiSource(u), nil
		}
	}
	return source, nil
}

// isLocalAPI reports whether name is a file, or a folder that has an ai-plugin.json and is no other plugin.
func isLocalAPI(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return err == nil
	}
	return openapi.FindManifest(name) != "" && manifest.NewRepository(os.DirFS(name)).Summarize(".", nil).Usability == manifest.NothingUsable
}

// webAddress is the URL of a source that may be something other than a git repository, or nil.
func webAddress(source store.Source) *url.URL {
	u, err := url.Parse(source.URL)
	if err != nil || !strings.HasPrefix(u.Scheme, "http") || source.Kind != "" || source.Ref+source.Path != "" ||
		u.Host == "github.com" || strings.HasSuffix(u.Path, ".git") {
		return nil
	}
	u.Host = strings.ToLower(u.Host)
	return u
}

func apiSource(u *url.URL) store.Source {
	return store.Source{Kind: store.KindOpenAI, Source: fetch.Source{URL: u.String()}}
}

// openTarget is openTree for what the user typed. It finds out what a URL is by trying the likeliest
// thing first, so that neither a repository nor a plugin's host pays for a request that fails.
func (m *Manager) openTarget(ctx context.Context, source *store.Source, options ...fetch.Option) (*fetch.Tree, error) {
	u := webAddress(*source)
	if u == nil {
		return m.openTree(ctx, source, "", options...)
	}
	repository, wellKnown := *source, apiSource(u.JoinPath(openapi.WellKnownPath))
	guesses := []store.Source{repository, wellKnown, apiSource(u)}
	if u.Path == "" {
		guesses[0], guesses[1] = wellKnown, repository
	}
	var tried []error
	for _, guess := range guesses {
		tree, err := m.openTree(ctx, &guess, "", options...)
		if err == nil {
			*source = guess
			return tree, nil
		}
		if !isWrongGuess(err) {
			return nil, err
		}
		tried = append(tried, err)
	}
	for _, err := range tried {
		if errors.Is(err, fetch.ErrAuth) && u.Path != "" {
			return nil, err // a private repository, most likely
		}
	}
	return nil, fmt.Errorf("%s is no git repository, OpenAI plugin or OpenAPI document. These were tried:\n%w", u, errors.Join(tried...))
}

// isWrongGuess tells a host that answered, but not with what was asked for, from any other failure.
func isWrongGuess(err error) bool {
	if _, answered := errors.AsType[*fetch.StatusError](err); answered {
		return !errors.Is(err, openapi.ErrNoDocument)
	}
	return errors.Is(err, fetch.ErrNotRepository) || errors.Is(err, fetch.ErrAuth) || errors.Is(err, openapi.ErrNeither)
}

// openSnapshot reads an OpenAI plugin as it is now, as a package.
func (m *Manager) openSnapshot(ctx context.Context, source store.Source) (*fetch.Tree, error) {
	take, from := openapi.Download, source.URL
	if source.Local() {
		take, from = openapi.ReadLocal, source.Dir
	}
	snapshot, err := take(ctx, m.git, from)
	if err != nil {
		return nil, err
	}
	return fetch.FromFS(snapshot.FS()), nil
}
