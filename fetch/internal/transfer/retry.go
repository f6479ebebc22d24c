package transfer

import (
	"context"
	"errors"
	"time"
)

const (
	// DefaultBackoff is the wait before the first retry.
	DefaultBackoff = 200 * time.Millisecond
	// MaxAttempts counts the first try too.
	MaxAttempts = 3

	maxWait = 30 * time.Second
)

// retryable is a fault that knows whether it may pass, and the least time that would take.
type retryable interface {
	error
	RetryAfter() (wait time.Duration, ok bool)
}

// Retry repeats do after a fault that may pass: a broken connection, or a server that is busy.
func Retry(ctx context.Context, backoff time.Duration, do func() error) error {
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := do()
		wait, again := retryAfter(err)
		wait = max(wait, backoff<<(attempt-1))
		if !again || attempt == MaxAttempts || wait > maxWait {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func retryAfter(err error) (wait time.Duration, ok bool) {
	if busy, ok := errors.AsType[retryable](err); ok {
		return busy.RetryAfter()
	}
	return 0, errors.Is(err, errBroken)
}
