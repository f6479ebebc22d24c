package fetch

import (
	"context"

	"github.com/plugrack/plugrack/fetch/git"
	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// Progress says how far one download has come.
type Progress = git.Progress

// WithProgress has downloads under ctx call report several times a second. Concurrent downloads call it concurrently.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return git.WithProgress(ctx, report)
}

// WithBudget marks ctx as background work. All its downloads together stop with ErrBudget past the given size.
// Nothing prompts, no credential helper runs, and what would trouble the user or a host fails with ErrDeferred.
func WithBudget(ctx context.Context, bytes int64) context.Context {
	return transfer.WithBudget(ctx, bytes)
}

// WithPrompts lets git and ssh ask on the terminal for a password, a passphrase
// or a host key. Without it they fail with ErrAuth.
func WithPrompts(ctx context.Context) context.Context { return git.WithPrompts(ctx, true) }
