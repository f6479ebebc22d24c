package plugins

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// parseTarget is parseSource for what the user typed, which may also be an OpenAI plugin or an
// OpenAPI document. It uses no network, so a URL that could be either is left for openTarget.
func parseTarget(target string, o InstallOptions) (store.Source, error) {
	source, err := parseSource(target, o.Ref, o.Path)
	if name := filepath.Join(source.Dir, source.Path); err == nil && source.Local() && isLocalAPI(name) {
		return store.Source{Kind: store.KindOpenAI, Source: fetch.Source{Dir: name}}, nil
	}
	u := webAddress(target)
	if u != nil && openapi.HasExtension(u.Path) && o.Ref+o.Path == "" && (err != nil || !isSurelyGit(source)) {
		return apiSource(u), fetch.CheckEndpoint(u)
	}
	return source, err
}

// isLocalAPI reports whether name is a file, or a folder that has an ai-plugin.json and is no other plugin.
func isLocalAPI(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return err == nil
	}
	return manifest.NewRepository(os.DirFS(name)).Summarize(".", nil).OpenAI
}

// webAddress is the HTTP URL that target spells, with the query and the last slash that a git URL drops, or nil.
func webAddress(target string) *url.URL {
	target = strings.TrimSpace(target)
	if host, _, _ := strings.Cut(target, "/"); strings.Index(host, ".") > 0 && !strings.Contains(host, ":") {
		target = "https://" + target
	}
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Fragment != "" {
		return nil
	}
	u.Host = strings.ToLower(u.Host)
	return u
}

func isSurelyGit(source store.Source) bool {
	return source.Ref+source.Path != "" || strings.HasSuffix(source.URL, ".git") || strings.HasPrefix(source.Repository(), "github.com/")
}

func apiSource(u *url.URL) store.Source {
	return store.Source{Kind: store.KindOpenAI, Source: fetch.Source{URL: u.String()}}
}

// openTarget is openTree for what the user typed. It finds out what a URL is by trying the likeliest
// thing first, so that neither a repository nor a plugin's host pays for a request that fails.
func (m *Manager) openTarget(ctx context.Context, target string, source *store.Source, options ...fetch.Option) (*fetch.Tree, error) {
	u := webAddress(target)
	if u == nil || !source.Git() || isSurelyGit(*source) {
		return m.openTree(ctx, source, "", options...)
	}
	wellKnown := u.JoinPath(openapi.WellKnownPath)
	wellKnown.RawQuery = ""
	guesses := []store.Source{*source, apiSource(wellKnown), apiSource(u)}
	isHost := strings.Trim(u.Path, "/") == ""
	if isHost {
		guesses[0], guesses[1] = guesses[1], guesses[0]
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
		if errors.Is(err, fetch.ErrAuth) && !isHost {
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
	if key := secretInQuery(source.URL); key != "" {
		return nil, fmt.Errorf("the URL's %q looks like a secret, which reports and lockfiles would show; download the file, and name your copy", key)
	}
	snapshot, err := take(ctx, m.git, from)
	if errors.Is(err, openapi.ErrNeither) && source.Local() {
		return nil, fmt.Errorf("%w; for any other plugin, name its folder", err)
	}
	if err != nil {
		return nil, err
	}
	return fetch.FromFS(snapshot.FS()), nil
}

// secretInQuery returns the name of a query parameter that seems to hold a credential, or "".
func secretInQuery(address string) string {
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // what it cannot read, a server cannot either
	for key := range values {
		if looksSecret(key) || slices.Contains([]string{"code", "sig", "signature", "x-amz-signature"}, strings.ToLower(key)) {
			return key
		}
	}
	return ""
}
