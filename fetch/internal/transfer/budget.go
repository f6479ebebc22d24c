package transfer

import (
	"context"
	"sync/atomic"
)

// Budget is how much background work may download.
type Budget struct {
	Size  int64
	spent atomic.Int64
}

type budgetKey struct{}

// WithBudget marks ctx as background work, whose downloads together stop with ErrBudget past the given size.
func WithBudget(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, budgetKey{}, &Budget{Size: bytes})
}

// BudgetOf returns nil for work in the foreground.
func BudgetOf(ctx context.Context) *Budget {
	budget, _ := ctx.Value(budgetKey{}).(*Budget)
	return budget
}

// InBackground reports whether nobody is waiting for the work of ctx.
func InBackground(ctx context.Context) bool { return BudgetOf(ctx) != nil }

func (b *Budget) spend(bytes int) error {
	if b != nil && b.spent.Add(int64(bytes)) > b.Size {
		return ErrBudget
	}
	return nil
}
