package activity

import (
	"context"
	"iter"
)

// Follow yields what Tail returns, then each new event, until ctx ends or the log cannot be read.
func (b *Board) Follow(ctx context.Context, q Query) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changed := b.Watch(ctx) // before the first read, so that nothing falls between
		events, cursor, err := b.Tail(q)
		for err == nil {
			for _, event := range events {
				if !yield(event, nil) {
					return
				}
			}
			if _, open := <-changed; !open {
				return
			}
			events, cursor, err = b.Since(cursor, q)
		}
		yield(Event{}, err)
	}
}
