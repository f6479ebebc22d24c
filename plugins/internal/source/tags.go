package source

import "context"

// Tags returns the tags of s that start with prefix. A source that has no commits has none.
func (o *Opener) Tags(ctx context.Context, s Source, prefix string) ([]string, error) {
	if !s.Git() {
		return nil, nil
	}
	return o.Git.Tags(ctx, s.Source, prefix)
}
