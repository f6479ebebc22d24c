package git

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/plugrack/plugrack/fetch/web"
)

// transport carries requests to one repository's git-upload-pack.
type transport interface {
	// advertise asks the server what it can do.
	advertise(ctx context.Context) (*advertisement, error)
	// exchange sends one request, and hands the answer to read.
	exchange(ctx context.Context, server *advertisement, request []byte, read func(*packetReader) error) error
	close()
}

// protocolBackend speaks git's wire protocol over a transport.
type protocolBackend struct {
	remote    *remote
	transport transport
	// assumeV2 is set where the advertisement costs a round trip of its own. The first request
	// then assumes a modern server, and the advertisement is read only if that fails.
	assumeV2 bool
	known    atomic.Pointer[advertisement]
}

func (b *protocolBackend) close() { b.transport.close() }

// ask runs one request, shaped to what the server can do. fresh says that its advertisement was just read.
func (b *protocolBackend) ask(ctx context.Context, request func(server *advertisement, fresh bool) error) error {
	server := b.known.Load()
	if server == nil && b.assumeV2 {
		server = modernServer()
	}
	if server != nil {
		if err := request(server, false); !server.mayBeWrong(err) {
			return err
		}
	}
	server, err := b.transport.advertise(ctx)
	if err != nil {
		return err
	}
	remembered := *server
	remembered.refs = nil
	b.known.Store(&remembered)
	return request(server, true)
}

// mayBeWrong reports whether err is reason to ask for the advertisement. Only that request
// follows a repository that has moved, and renews a login that ends with no 401.
func (a *advertisement) mayBeWrong(err error) bool {
	if isThrottle(err) {
		return false
	}
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		wait, temporary := status.RetryAfter()
		return !temporary || (a.assumed && wait <= 0)
	}
	return errors.Is(err, errPage) || (a.assumed && isRefusal(err))
}

func (b *protocolBackend) listRefs(ctx context.Context, prefixes []string) (found refs, err error) {
	arguments := []string{"peel"}
	for _, prefix := range prefixes {
		arguments = append(arguments, "ref-prefix "+prefix)
	}
	err = b.ask(ctx, func(server *advertisement, fresh bool) (err error) {
		if !server.v2 && !fresh {
			server, err = b.transport.advertise(ctx)
			if err != nil {
				return err
			}
		}
		if !server.v2 {
			found = server.refs
			return nil
		}
		return b.transport.exchange(ctx, server, commandV2("ls-refs", arguments), func(packets *packetReader) error {
			lines, err := packets.lines()
			found = parseRefs(lines)
			if err == nil && len(lines) > 0 && len(found) == 0 {
				return &refusal{reason: "the server's list of refs cannot be read"}
			}
			return err
		})
	})
	return found, err
}

func (b *protocolBackend) download(ctx context.Context, request packRequest, into *objects) error {
	return b.ask(ctx, func(server *advertisement, _ bool) error {
		encoded, err := server.encode(request)
		if err != nil {
			return err
		}
		err = into.writePack(request, func(w *segmentWriter) error {
			return b.transport.exchange(ctx, server, encoded, func(packets *packetReader) error {
				return server.readPack(packets, func(pack io.Reader) error { return b.remote.receive(ctx, pack, w) })
			})
		})
		if refused, ok := errors.AsType[*refusal](err); ok {
			refused.absent = server.provesAbsent(refused)
		}
		return err
	})
}
