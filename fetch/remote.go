package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// transport carries requests to one repository's git-upload-pack.
type transport interface {
	// advertise asks the server what it can do.
	advertise(ctx context.Context) (*advertisement, error)
	// exchange sends one request, and hands the answer to read.
	exchange(ctx context.Context, server *advertisement, request []byte, read func(*packetReader) error) error
	close()
}

// remote speaks git's protocol to one repository.
type remote struct {
	origin    string
	transport transport
	patience  patience
	// hopeful is set where the advertisement costs a round trip of its own. The first request
	// then assumes a modern server, and the advertisement is read only if that fails.
	hopeful bool
	known   atomic.Pointer[advertisement]
}

// ask runs one request, shaped to what the server can do. fresh says that its advertisement was just read.
func (r *remote) ask(ctx context.Context, request func(server *advertisement, fresh bool) error) error {
	return r.patience.retry(ctx, func() error {
		server := r.known.Load()
		if server == nil && r.hopeful {
			server = modernServer()
		}
		if server != nil {
			if err := request(server, false); !server.doubtedBy(err) {
				return err
			}
		}
		server, err := r.transport.advertise(ctx)
		if err != nil {
			return err
		}
		remembered := *server
		remembered.refs = nil
		r.known.Store(&remembered)
		return request(server, true)
	})
}

// doubtedBy reports whether err is reason to ask for the advertisement. Only that request
// follows a repository that has moved, and renews a login that ends with no 401.
func (a *advertisement) doubtedBy(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return !status.temporary() || (a.assumed && status.retryAfter <= 0)
	}
	return errors.Is(err, errPage) || (a.assumed && isRefusal(err))
}

// listRefs returns at least the refs that start with one of prefixes.
func (r *remote) listRefs(ctx context.Context, prefixes []string) (found refs, err error) {
	arguments := []string{"peel"}
	for _, prefix := range prefixes {
		arguments = append(arguments, "ref-prefix "+prefix)
	}
	err = r.ask(ctx, func(server *advertisement, fresh bool) (err error) {
		if !server.v2 && !fresh {
			if server, err = r.transport.advertise(ctx); err != nil {
				return err
			}
		}
		if !server.v2 {
			found = server.refs
			return nil
		}
		return r.transport.exchange(ctx, server, commandV2("ls-refs", arguments), func(packets *packetReader) error {
			lines, err := packets.lines()
			if found = parseRefs(lines); err == nil && len(lines) > 0 && len(found) == 0 {
				return &refusal{"the server's list of refs cannot be read"}
			}
			return err
		})
	})
	return found, err
}

// download fetches one pack into the cache. Nothing of a pack that fails is kept.
func (r *remote) download(ctx context.Context, request packRequest, into *objects) error {
	return r.ask(ctx, func(server *advertisement, _ bool) error {
		encoded, err := server.encode(request)
		if err != nil {
			return err
		}
		return into.write(func(w *segmentWriter) error {
			err := r.transport.exchange(ctx, server, encoded, func(packets *packetReader) error {
				return server.readPack(packets, func(pack io.Reader) error { return r.receive(ctx, pack, w) })
			})
			if err == nil && !request.mustHold.IsZero() && !w.holds(request.mustHold) {
				return errNotInPack
			}
			return err
		})
	})
}

var (
	errCorrupt   = errors.New("the download is damaged")
	errNotInPack = errors.New("the object is not in the pack")
)

func (r *remote) receive(ctx context.Context, pack io.Reader, w *segmentWriter) error {
	const reportEvery = 100 * time.Millisecond
	progress := Progress{Origin: r.origin}
	var reported time.Time
	counted := readerFunc(func(p []byte) (int, error) {
		n, err := pack.Read(p)
		progress.Bytes += int64(n)
		if time.Since(reported) >= reportEvery {
			reported = time.Now()
			report(ctx, progress)
		}
		return n, err
	})
	switch err := unpack(ctx, counted, w, func(done, total int) { progress.Objects, progress.Total = done, total }); {
	case err == nil:
		report(ctx, progress)
		return nil
	case errors.Is(err, ErrLimit), errors.Is(err, ErrBudget), errors.Is(err, errCache):
		return err
	default:
		return fmt.Errorf("%w (%w); try again", errCorrupt, err)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
