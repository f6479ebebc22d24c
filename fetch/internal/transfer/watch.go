package transfer

import (
	"context"
	"io"
	"time"
)

// MaxDownload is the most bytes in one answer.
const MaxDownload = 1 << 30

// DefaultSilence is how long a server may send nothing. No time limit ends a download that is moving.
const DefaultSilence = 30 * time.Second

// Watch ends one request when the server falls silent, or sends more than it may.
type Watch struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	silence time.Duration
}

// NewWatch starts the clock. The caller must call End.
func NewWatch(ctx context.Context, silence time.Duration) *Watch {
	w := &Watch{silence: silence}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(silence, func() {
		w.cancel(Errorf(ErrSilent, "the server sent nothing for %s; check the network and try again", silence))
	})
	return w
}

// Context ends when the request must.
func (w *Watch) Context() context.Context { return w.ctx }

// Reader counts what comes from r against the limits.
func (w *Watch) Reader(r io.Reader) io.Reader {
	var total int64
	budget := BudgetOf(w.ctx)
	return ReaderFunc(func(p []byte) (int, error) {
		w.timer.Reset(w.silence)
		n, err := r.Read(p)
		w.timer.Stop() // The time until the next read is ours, not the server's.
		total += int64(n)
		over := budget.spend(n)
		if total > MaxDownload {
			over = Errorf(ErrLimit, "the download is larger than the limit of 1 GiB")
		}
		if over != nil {
			w.cancel(over)
			return 0, over
		}
		return n, err
	})
}

// End stops the watch. If it or the caller cut the request short, that replaces err.
func (w *Watch) End(err error) error {
	if err != nil && w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	w.timer.Stop()
	w.cancel(nil)
	return err
}

// ReaderFunc is a function as an io.Reader.
type ReaderFunc func([]byte) (int, error)

func (f ReaderFunc) Read(p []byte) (int, error) { return f(p) }
