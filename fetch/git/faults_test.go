package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// fault answers in place of git, whose own answer is body.
type fault func(w http.ResponseWriter, r *http.Request, body []byte)

// serveFaulty serves one large file, and lets a fault answer the first so many requests for it.
func serveFaulty(t *testing.T, http1 bool, times int64, answer fault) (*Client, *FS) {
	t.Helper()
	var faults atomic.Int64
	_, repo := serve(t, fetchtest.Options{HTTP1: http1, Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		recorded := httptest.NewRecorder()
		git.ServeHTTP(recorded, r)
		maps.Copy(w.Header(), recorded.Header())
		if body := recorded.Body.Bytes(); len(body) > largeSize && faults.Add(1) <= times {
			answer(w, r, body)
		} else {
			_, _ = w.Write(body)
		}
	}})
	repo.Commit(files{"large": noise(1, largeSize)})
	c := newClient(t)
	return c, open(t, c, "acme/tools")
}

const largeSize = 200_000

func sendPart(w http.ResponseWriter, part []byte) {
	_, _ = w.Write(part)
	_ = http.NewResponseController(w).Flush()
}

func stall(w http.ResponseWriter, r *http.Request, body []byte) {
	sendPart(w, body[:len(body)/2])
	<-r.Context().Done()
}

func wantOnlyTheFileList(t *testing.T, c *Client) {
	t.Helper()
	if size, count := cacheSize(t, c); count != 1 {
		t.Errorf("the cache holds %d files of %d bytes, want the file list alone", count, size)
	}
}

func TestPassingFaultsAreRetriedABoundedNumberOfTimes(t *testing.T) {
	for name, answer := range map[string]fault{
		"reset before the answer": func(http.ResponseWriter, *http.Request, []byte) { panic(http.ErrAbortHandler) },
		"reset midway": func(w http.ResponseWriter, _ *http.Request, body []byte) {
			sendPart(w, body[:len(body)/2])
			panic(http.ErrAbortHandler)
		},
		"truncated":     func(w http.ResponseWriter, _ *http.Request, body []byte) { sendPart(w, body[:len(body)-30]) },
		"no last flush": func(w http.ResponseWriter, _ *http.Request, body []byte) { sendPart(w, body[:len(body)-4]) },
		"bad gateway":   func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusBadGateway) },
	} {
		for _, http1 := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", HTTP/1 ", http1), func(t *testing.T) {
				c, tree := serveFaulty(t, http1, 2*transfer.MaxAttempts-1, answer)
				wantError(t, tree.Fetch(t.Context(), "."), nil, "acme/tools", "try again")
				wantOnlyTheFileList(t, c)
				wantFetched(t, tree, "large", noise(1, largeSize))
			})
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	busyFor := func(seconds string) fault {
		return func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	_, tree := serveFaulty(t, false, 1, busyFor("1"))
	start := time.Now()
	must(t, tree.Fetch(t.Context(), "."))
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("asked again after %s", waited)
	}
	_, tree = serveFaulty(t, false, 1, busyFor("3600"))
	wantError(t, tree.Fetch(t.Context(), "."), nil, "429", "try again in 1h")
}

func TestCorruptPackNeverReachesTheCache(t *testing.T) {
	c, tree := serveFaulty(t, false, 1, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		body[bytes.Index(body, []byte("PACK"))+500] ^= 1
		sendPart(w, body)
	})
	wantError(t, tree.Fetch(t.Context(), "."), errCorrupt)
	wantOnlyTheFileList(t, c)
}

func TestSilenceEndsADownloadButSlownessDoesNot(t *testing.T) {
	const silence = 500 * time.Millisecond
	c, tree := serveFaulty(t, false, 1, stall)
	c.timeouts.silence = silence / 10
	wantError(t, tree.Fetch(t.Context(), "."), transfer.ErrSilent, "sent nothing")
	wantOnlyTheFileList(t, c)

	c, tree = serveFaulty(t, false, 1, func(w http.ResponseWriter, _ *http.Request, body []byte) {
		for part := range slices.Chunk(body, len(body)/40) {
			sendPart(w, part)
			time.Sleep(silence / 25)
		}
	})
	c.timeouts.silence = silence
	must(t, tree.Fetch(t.Context(), "."))
}

func TestCancelMidwayLeavesNothing(t *testing.T) {
	c, tree := serveFaulty(t, false, 1, stall)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wantError(t, tree.Fetch(WithProgress(ctx, func(Progress) { cancel() }), "."), context.Canceled)
	wantOnlyTheFileList(t, c)
}

func TestBudgetStopsBackgroundWorkAlone(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"large": noise(1, largeSize), "zeros": string(make([]byte, 4<<20)), "small": "s"})
	c := newClient(t)
	tree := open(t, c, "acme/tools")
	for _, name := range []string{"large", "zeros"} {
		wantError(t, tree.Fetch(transfer.WithBudget(t.Context(), 50_000), name), transfer.ErrBudget)
	}
	wantOnlyTheFileList(t, c)
	must(t, tree.Fetch(transfer.WithBudget(t.Context(), 50_000), "small"))

	var last Progress
	must(t, tree.Fetch(WithProgress(t.Context(), func(p Progress) { last = p }), "."))
	if last.Origin != "github.com/acme/tools" || last.Bytes < largeSize || last.Objects != 2 || last.Total != 2 {
		t.Errorf("the last progress was %+v", last)
	}
}

func TestServerThatIsDownIsNamed(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	c := newClient(t)
	wantError(t, openError(t.Context(), t, c, "acme/tools"), ErrNoRef)
	server.Close()
	wantError(t, openError(t.Context(), t, c, "acme/tools"), nil, "acme/tools", "network")
}
