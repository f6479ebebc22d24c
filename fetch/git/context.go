package git

import (
	"context"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// Progress says how far one download has come.
type Progress struct {
	Origin  string // see Origin
	Bytes   int64  // received so far
	Objects int    // unpacked so far
	Total   int    // objects in this download
}

type (
	progressKey struct{}
	promptsKey  struct{}
)

// WithProgress has downloads under ctx call report several times a second.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// WithPrompts says whether git and ssh may ask on the terminal. By default they may not.
func WithPrompts(ctx context.Context, allowed bool) context.Context {
	return context.WithValue(ctx, promptsKey{}, allowed)
}

func mayPrompt(ctx context.Context) bool {
	allowed, _ := ctx.Value(promptsKey{}).(bool)
	return allowed && !transfer.InBackground(ctx)
}

func report(ctx context.Context, p Progress) {
	if to, _ := ctx.Value(progressKey{}).(func(Progress)); to != nil {
		to(p)
	}
}
