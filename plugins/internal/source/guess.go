package source

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Opened is what a typed source has turned out to be.
type Opened struct {
	Tree   *fetch.Tree
	Source Source
	// Values holds the secrets that were taken out of the text, by the variables that Source has in their place.
	Values map[string]string
}

// A guess is one thing that may be behind a URL which reads like a repository's.
type guess struct {
	open func(context.Context) (Opened, error)
	// wrong reports whether err means that the host answered, but not with what was asked for.
	wrong func(err error) bool
}

// OpenTyped is Open for what the user typed, which Parse has read as s. It finds out what a URL is by trying
// the likeliest thing first, so that no kind of host usually pays for a request that fails.
func (o *Opener) OpenTyped(ctx context.Context, text string, s Source, options ...fetch.Option) (Opened, error) {
	asGit := o.guessAt(s, notRepository, options...)
	u := webAddress(text)
	if u == nil || !s.Git() || surelyGit(s) {
		return asGit.open(ctx)
	}
	var tried []error
	for _, g := range o.guesses(u, asGit) {
		opened, err := g.open(ctx)
		// Git may have its own CA or proxy, so it gets its turn even if our client cannot connect.
		onlyForGit := (len(tried) > 0 || likelyServer(u)) && errors.Is(err, web.ErrNoAnswer)
		if err == nil || (!onlyForGit && !g.wrong(err)) {
			return opened, err
		}
		tried = append(tried, err)
	}
	for _, err := range tried {
		if errors.Is(err, fetch.ErrAuth) && !isHost(u) {
			return Opened{}, err // a private repository, most likely
		}
	}
	return Opened{}, fault.Unsupported.Errorf("%s is no git repository, OpenAI plugin, OpenAPI document or MCP server. These were tried:\n%w", u, errors.Join(tried...))
}

// guesses are in the order to try them.
func (o *Opener) guesses(u *url.URL, asGit guess) []guess {
	var guesses []guess
	for _, s := range apiGuesses(u) {
		guesses = append(guesses, o.guessAt(s, notAPI))
	}
	// A host alone is seldom a repository.
	if isHost(u) {
		guesses = slices.Insert(guesses, 1, asGit)
	} else {
		guesses = slices.Insert(guesses, 0, asGit)
	}
	if likelyServer(u) {
		return slices.Insert(guesses, 0, serverGuess(u))
	}
	return append(guesses, serverGuess(u))
}

func (o *Opener) guessAt(s Source, wrong func(error) bool, options ...fetch.Option) guess {
	return guess{wrong: wrong, open: func(ctx context.Context) (Opened, error) {
		tree, opened, err := o.Open(ctx, s, "", options...)
		return Opened{Tree: tree, Source: opened}, err
	}}
}

func isHost(u *url.URL) bool { return strings.Trim(u.Path, "/") == "" }
