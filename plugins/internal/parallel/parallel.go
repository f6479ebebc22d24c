// Package parallel runs one function over many items at once.
package parallel

import "golang.org/x/sync/errgroup"

// Limit is far above the number of cores, since the work is mostly waiting for servers.
const Limit = 32

// Map returns do's result for each item, in order.
func Map[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group errgroup.Group
	group.SetLimit(Limit)
	for i, item := range items {
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // no function fails
	return results
}
