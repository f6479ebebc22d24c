package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"

	"github.com/plugrack/plugrack/fetch"
)

// Opener opens sources of every kind.
type Opener struct {
	Git *fetch.Client
	// Example is the built-in marketplace, if the program has one.
	Example fs.FS
}

// Open returns the files of s at commit or, with none, where its ref points.
// It also returns s as corrected, where the server knows better.
func (o *Opener) Open(ctx context.Context, s Source, commit string, options ...fetch.Option) (*fetch.Tree, Source, error) {
	tree, err := s.kind().open(ctx, o, s, commit, options...)
	if err == nil && s.Git() && commit == "" {
		s.Source = tree.Source()
	}
	return tree, s, err
}

// Resolve returns the commit that the ref of s points to, or "" for a source that has no commits.
func (o *Opener) Resolve(ctx context.Context, s Source) (string, error) {
	if !s.Git() {
		return "", nil
	}
	return o.Git.Resolve(ctx, s.Source)
}

// A guesser is a kind that may be behind a URL which reads like a repository's.
type guesser interface {
	// guesses returns the sources to try for u.
	guesses(u *url.URL) []Source
	// wrongGuess reports whether err means that the host answered, but not with what was asked for.
	wrongGuess(err error) bool
}

// OpenTyped is Open for what the user typed, which Parse has read as s. It finds out what a URL is by trying
// the likeliest thing first, so that neither a repository nor a plugin's host pays for a request that fails.
func (o *Opener) OpenTyped(ctx context.Context, text string, s Source, options ...fetch.Option) (*fetch.Tree, Source, error) {
	u := webAddress(text)
	if u == nil || !s.Git() || surelyGit(s) {
		return o.Open(ctx, s, "", options...)
	}
	var guesses []Source
	for _, k := range kinds {
		if g, ok := k.(guesser); ok {
			guesses = append(guesses, g.guesses(u)...)
		}
	}
	// A host alone is seldom a repository.
	isHost := strings.Trim(u.Path, "/") == ""
	if isHost {
		guesses = slices.Insert(guesses, 1, s)
	} else {
		guesses = slices.Insert(guesses, 0, s)
	}
	var tried []error
	for _, guess := range guesses {
		tree, opened, err := o.Open(ctx, guess, "", options...)
		// A host that has answered once may be open to git alone, whose settings name its authority or proxy.
		onlyForGit := len(tried) > 0 && errors.Is(err, web.ErrNoAnswer)
		if err == nil || (!onlyForGit && !guess.kind().(guesser).wrongGuess(err)) {
			return tree, opened, err
		}
		tried = append(tried, err)
	}
	for _, err := range tried {
		if errors.Is(err, fetch.ErrAuth) && !isHost {
			return nil, s, err // a private repository, most likely
		}
	}
	return nil, s, fmt.Errorf("%s is no git repository, OpenAI plugin or OpenAPI document. These were tried:\n%w", u, errors.Join(tried...))
}
