package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// watch ends one request when the server falls silent, or sends more than it may.
type watch struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	silence time.Duration
}

var errSilent = errors.New("the server has gone silent")

func (p patience) watch(ctx context.Context) *watch {
	w := &watch{silence: p.silence}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(p.silence, func() {
		w.cancel(because(errSilent, "the server sent nothing for %s; check the network and try again", p.silence))
	})
	return w
}

// reader counts what comes from r against the limits.
func (w *watch) reader(r io.Reader) io.Reader {
	var total int64
	budget := budgetOf(w.ctx)
	return readerFunc(func(p []byte) (int, error) {
		w.timer.Reset(w.silence)
		n, err := r.Read(p)
		w.timer.Stop() // The time until the next read is ours, not the server's.
		over := budget.spend(n)
		if total += int64(n); total > maxDownload {
			over = because(ErrLimit, "the download is larger than the limit of 1 GiB")
		}
		if over != nil {
			w.cancel(over)
			return 0, over
		}
		return n, err
	})
}

// end stops the watch. If it or the caller cut the request short, that replaces err.
func (w *watch) end(err error) error {
	if err != nil && w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	w.timer.Stop()
	w.cancel(nil)
	return err
}

// retry repeats do after a fault that may pass: a broken connection, or a server that is busy.
func (p patience) retry(ctx context.Context, do func() error) error {
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := do()
		wait := p.backoff << (attempt - 1)
		if status, ok := errors.AsType[*StatusError](err); ok && status.temporary() {
			wait = max(wait, status.retryAfter)
		} else if !errors.Is(err, errBroken) {
			return err
		}
		if attempt == maxAttempts || wait > maxRetryAfter {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

var errBroken = errors.New("the connection broke")

func broken(err error) error {
	return fmt.Errorf("%w (%w); check the network and try again", errBroken, err)
}
