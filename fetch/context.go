package fetch

import (
	"context"
	"sync/atomic"
)

// Progress says how far one download has come.
type Progress struct {
	Origin  string // see Source.Origin
	Bytes   int64  // received so far
	Objects int    // unpacked so far
	Total   int    // objects in this download
}

type (
	progressKey struct{}
	budgetKey   struct{}
	promptsKey  struct{}
)

// WithProgress has downloads under ctx call report several times a second.
// Downloads that run side by side call it concurrently.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// WithBudget marks ctx as background work. All its downloads together stop with
// ErrBudget past the given size, nothing prompts, and no credential helper runs.
func WithBudget(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, budgetKey{}, &budget{size: bytes})
}

// WithPrompts lets git and ssh ask on the terminal for a password, a passphrase
// or a host key. Without it they fail with ErrAuth.
func WithPrompts(ctx context.Context) context.Context {
	return context.WithValue(ctx, promptsKey{}, true)
}

type budget struct {
	size  int64
	spent atomic.Int64
}

// budgetOf returns nil for work in the foreground.
func budgetOf(ctx context.Context) *budget {
	b, _ := ctx.Value(budgetKey{}).(*budget)
	return b
}

func (b *budget) spend(bytes int) error {
	if b != nil && b.spent.Add(int64(bytes)) > b.size {
		return ErrBudget
	}
	return nil
}

func mayPrompt(ctx context.Context) bool {
	return ctx.Value(promptsKey{}) != nil && budgetOf(ctx) == nil
}

func report(ctx context.Context, p Progress) {
	if to, _ := ctx.Value(progressKey{}).(func(Progress)); to != nil {
		to(p)
	}
}
