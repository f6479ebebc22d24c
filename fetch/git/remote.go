package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// backend is one way to reach a repository. It may fail with errUnsupported.
type backend interface {
	// listRefs returns at least the refs that start with one of prefixes.
	listRefs(ctx context.Context, prefixes []string) (refs, error)
	// download fetches one pack into the cache. Nothing of a pack that fails is kept.
	download(ctx context.Context, request packRequest, into *objects) error
	close()
}

// remote is one repository. It tries a request again where that may help.
type remote struct {
	client   *Client
	url      string // as it was given, before insteadOf
	host     *host
	endpoint atomic.Pointer[endpoint] // nil unless it is reached over HTTP
	backends []backend
	current  atomic.Int32 // the index of the first backend that has not given up

	// Where git carries the requests, it is given GitHub's token first, and the user's helpers once that has failed.
	tokenOffered, tokenRefused atomic.Bool
}

func (r *remote) listRefs(ctx context.Context, prefixes []string) (found refs, err error) {
	err = r.do(ctx, func(b backend) (err error) {
		found, err = b.listRefs(ctx, prefixes)
		return err
	})
	return found, err
}

func (r *remote) download(ctx context.Context, request packRequest, into *objects) error {
	return r.do(ctx, func(b backend) error { return b.download(ctx, request, into) })
}

func (r *remote) close() {
	for _, b := range r.backends {
		b.close()
	}
}

// do runs a request. A host that throttles it is offered a stored login, then given time, and only then is the user asked.
func (r *remote) do(ctx context.Context, request func(backend) error) error {
	lookedForLogin := false
	err := transfer.Retry(ctx, r.client.timeouts.backoff, func() error {
		wasAnonymous := r.hostLogin() == nil
		err := r.attempt(ctx, request)
		if !isThrottle(err) || !wasAnonymous || lookedForLogin {
			return err
		}
		lookedForLogin = true
		if r.logInToHost(WithPrompts(ctx, false)) {
			return r.attempt(ctx, request)
		}
		return err
	})
	at := r.endpoint.Load()
	if !isThrottle(err) || at == nil || r.hostLogin() != nil {
		return err
	}
	if mayPrompt(ctx) && r.logInToHost(ctx) {
		return r.attempt(ctx, request)
	}
	return transfer.Errorf(ErrAuth, "%v; a login may lift the limit: %s", err, loginHint(at.url))
}

// attempt runs a request once, on the first backend that takes it.
func (r *remote) attempt(ctx context.Context, request func(backend) error) error {
	if transfer.InBackground(ctx) && r.host.isPaused() {
		return errPaused
	}
	index := r.current.Load()
	sent := r.hostLogin()
	tokenWasRefused := r.tokenRefused.Load()
	err := request(r.backends[index])
	switch {
	case errors.Is(err, errUnsupported) && int(index)+1 < len(r.backends):
		r.current.CompareAndSwap(index, index+1)
		return r.attempt(ctx, request)
	case isThrottle(err):
		r.host.pause(err)
		if transfer.InBackground(ctx) {
			return errPaused
		}
	case sent == nil && !tokenWasRefused && r.tokenOffered.Load() && deniesAccess(err):
		r.tokenRefused.Store(true)
		return r.attempt(ctx, request)
	case sent != nil && errors.Is(err, ErrAuth):
		at := r.endpoint.Load()
		if at.forgetHostLogin(sent) {
			at.login.reject(ctx, sent)
		}
	case sent != nil && err == nil && sent == r.hostLogin():
		r.endpoint.Load().login.approve(ctx, sent)
	}
	return err
}

func deniesAccess(err error) bool {
	return errors.Is(err, ErrAuth) || errors.Is(err, ErrNotRepository) || hidesRepository(err)
}

// receive unpacks a pack into w, and reports its progress.
func (r *remote) receive(ctx context.Context, pack io.Reader, w *segmentWriter) error {
	const reportEvery = 100 * time.Millisecond
	progress := Progress{Origin: Origin(r.url)}
	var reported time.Time
	counted := transfer.ReaderFunc(func(p []byte) (int, error) {
		n, err := pack.Read(p)
		progress.Bytes += int64(n)
		if time.Since(reported) >= reportEvery {
			reported = time.Now()
			report(ctx, progress)
		}
		return n, err
	})
	err := unpack(ctx, counted, w, func(done, total int) {
		progress.Objects = done
		progress.Total = total
	})
	switch {
	case err == nil:
		report(ctx, progress)
		return nil
	case errors.Is(err, transfer.ErrLimit), errors.Is(err, transfer.ErrBudget), errors.Is(err, errCache):
		return err
	default:
		return fmt.Errorf("%w (%w); try again", errCorrupt, err)
	}
}
