//go:build !linux

package store

import "context"

// syncPaths makes paths, which start at dir, durable.
func syncPaths(ctx context.Context, dir string, paths []string) error {
	return syncEach(ctx, dir, paths)
}
