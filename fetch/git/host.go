package git

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/web"
)

const (
	// maxConnecting stays well under the ten unfinished logins at which sshd starts to drop connections.
	maxConnecting = 4
	// maxIdle is how many sessions with a host are kept open for long.
	maxIdle = 4
	// minPause is how long background work leaves a host alone after it has throttled.
	minPause = 15 * time.Minute
)

var errPaused = transfer.Errorf(ErrDeferred, "the host is limiting downloads, so nothing is fetched from it in the background")

// host is what the repositories of one server share.
type host struct {
	connecting  semaphore
	sessions    atomic.Int32
	pausedUntil atomic.Int64 // Unix time
	// login is found when the host throttles. It is then sent without waiting for a 401.
	login atomic.Pointer[credential]
}

func newHost() *host { return &host{connecting: make(semaphore, maxConnecting)} }

func (c *Client) host(key string) *host { return c.hosts.get(key, newHost) }

func (h *host) pause(throttle error) {
	var asked time.Duration
	if status, ok := errors.AsType[*web.StatusError](throttle); ok {
		asked, _ = status.RetryAfter()
	}
	h.pausedUntil.Store(time.Now().Add(max(asked, minPause)).Unix())
}

func (h *host) isPaused() bool { return time.Now().Unix() < h.pausedUntil.Load() }

// throttleError is a 429 that came as words, in an ERR packet.
type throttleError struct{ said string }

func (e *throttleError) Error() string { return "the server is limiting downloads (" + e.said + ")" }

// RetryAfter has transfer.Retry back off and try again.
func (e *throttleError) RetryAfter() (time.Duration, bool) { return 0, true }

func isThrottle(err error) bool {
	_, ok := errors.AsType[*throttleError](err)
	return ok || statusOf(err) == http.StatusTooManyRequests
}

// saysThrottled reports whether a server's words are about a rate limit. The protocol has no code for one.
func saysThrottled(text string) bool {
	return containsAny(text, "temporarily limiting", "rate limit", "rate-limit", "too many requests")
}

func containsAny(text string, lowerPhrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(lowerPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// hostLogin returns the login that is kept for the repository's host, or nil.
func (r *remote) hostLogin() *credential {
	if at := r.endpoint.Load(); at != nil {
		return at.host.login.Load()
	}
	return nil
}

// logInToHost finds a login as a 401 would, and keeps it for all the host's repositories.
func (r *remote) logInToHost(ctx context.Context) bool {
	at := r.endpoint.Load()
	if at == nil || r.client.terminal.acquire(ctx) != nil {
		return false
	}
	defer r.client.terminal.release()
	if at.host.login.Load() != nil {
		return true // Another request has logged in meanwhile.
	}
	found := at.login.current.Load()
	if found == nil {
		found = at.login.find(ctx, challenge{url: at.url}, &attempts{})
	}
	at.host.login.Store(found)
	return found != nil
}
