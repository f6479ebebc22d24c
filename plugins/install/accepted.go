package install

import (
	"context"

	"github.com/plugrack/plugrack/plugins/internal/parallel"
)

type acceptedKey struct{}

// Accepted marks ctx as that of a plan which the user has accepted beforehand, and which will be applied.
// Each plugin is then staged as it arrives, while the others download. Nothing takes effect before [Service.Apply].
func Accepted(ctx context.Context) context.Context {
	return context.WithValue(ctx, acceptedKey{}, true)
}

// planAll plans the items side by side.
func planAll[T any](ctx context.Context, pl *planner, items []T, plan func(T) step) []step {
	return parallel.Map(items, func(item T) step {
		s := plan(item)
		if s.change != nil && ctx.Value(acceptedKey{}) != nil {
			_ = pl.service.writeVersion(ctx, s.change) // Apply tries again, and reports the cause
		}
		return s
	})
}
