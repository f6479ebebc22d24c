package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

var errNoFetchInBackground = transfer.Errorf(ErrDeferred, "this repository needs a whole git fetch, which is not run in the background")

// commandBackend runs git ls-remote and a shallow git fetch. That is slow,
// but reaches whatever git can: a remote helper, or an old server under the user's settings.
type commandBackend struct {
	remote *remote
	names  sync.Map // tip to a ref that was listed with it; some remote helpers fetch by name alone
}

func (b *commandBackend) close() {}

func (b *commandBackend) listRefs(ctx context.Context, _ []string) (refs, error) {
	var lines []string
	err := b.inScratch(ctx, func(s *scratch) error {
		return b.run(ctx, s, []string{"ls-remote", remoteName}, func(stdout io.Reader) error {
			lines = nil
			size := 0
			for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
				size += len(scanner.Bytes())
				if size > maxRefList {
					return errTooManyRefs
				}
				if strings.IndexByte(scanner.Text(), '\t') == 64 {
					return errSHA256
				}
				lines = append(lines, strings.Replace(scanner.Text(), "\t", " ", 1))
			}
			return nil
		})
	})
	found := parseRefs(lines)
	for name, r := range found {
		if strings.HasPrefix(name, "refs/") && CheckRef(name) == nil {
			b.names.Store(r.tip, name)
		}
	}
	return found, err
}

func (b *commandBackend) download(ctx context.Context, request packRequest, into *objects) error {
	if request.history {
		return errNoHistory
	}
	if request.blobs {
		return &refusal{reason: "git fetch takes whole commits"}
	}
	return b.inScratch(ctx, func(s *scratch) error {
		err := b.fetch(ctx, s, request.wants, request.depth)
		if errors.Is(err, errNoShallow) {
			err = b.fetch(ctx, s, request.wants, 0)
		}
		if err != nil {
			return err
		}
		return into.writePack(request, func(w *segmentWriter) error {
			return s.pack(ctx, request.wants, func(pack io.Reader) error { return b.remote.receive(ctx, pack, w) })
		})
	})
}

var errNoShallow = errors.New("the server sends no shallow history")

func (b *commandBackend) fetch(ctx context.Context, s *scratch, wants []plumbing.Hash, depth int) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--recurse-submodules=no"}
	if depth > 0 {
		args = append(args, fmt.Sprint("--depth=", depth))
	}
	args = append(args, remoteName)
	for i, id := range wants {
		name, listed := b.names.Load(id)
		if !listed {
			name = id.String()
		}
		args = append(args, fmt.Sprintf("+%s:refs/wanted/%d", name, i))
	}
	return b.run(ctx, s, args, func(stdout io.Reader) error {
		_, _ = io.Copy(io.Discard, stdout)
		return nil
	})
}

func (b *commandBackend) inScratch(ctx context.Context, do func(*scratch) error) error {
	if transfer.InBackground(ctx) {
		return errNoFetchInBackground
	}
	s, err := newScratch(ctx, b.remote.client.cacheDir)
	if err != nil {
		return err
	}
	defer s.remove()
	return do(s)
}

// run runs a git command that reaches the network. It gets the terminal only if it fails without.
func (b *commandBackend) run(ctx context.Context, s *scratch, args []string, read func(stdout io.Reader) error) error {
	err := b.runOnce(WithPrompts(ctx, false), s, args, read)
	isSSH := b.remote.endpoint.Load() == nil
	promptMayHelp := errors.Is(err, errWouldPrompt) || (isSSH && errors.Is(err, ErrAuth))
	if !promptMayHelp || !mayPrompt(ctx) {
		return err
	}
	terminal := b.remote.client.terminal
	if err := terminal.acquire(ctx); err != nil {
		return err
	}
	defer terminal.release()
	return b.runOnce(ctx, s, args, read)
}

func (b *commandBackend) runOnce(ctx context.Context, s *scratch, args []string, read func(stdout io.Reader) error) error {
	r := b.remote
	if err := r.host.connecting.acquire(ctx); err != nil {
		return err
	}
	defer r.host.connecting.release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(s.watch(ctx, r)) }()

	var said stderr
	said.show(mayPrompt(ctx))
	cmd := s.adopt(r.networkCommand(ctx, append(scratchOptions(), args...)...))
	cmd.Stderr = &said
	err := readOutput(cmd, read)
	awaitInterrupt(ctx, cmd)
	switch {
	case err == nil:
		return s.checkSize(r.client.maxScratch)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !isExit(err):
		return err
	case containsAny(said.String(), "does not support shallow"):
		return errNoShallow
	case containsAny(said.String(), "not our ref", "unadvertised object", "couldn't find remote ref", "unable to find", "did not send all"):
		return &refusal{reason: transfer.Excerpt(r.withoutSecrets(said.String()))}
	default:
		return r.explainExit(said.String(), err)
	}
}
