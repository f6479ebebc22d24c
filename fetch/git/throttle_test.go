package git

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// throttled is a server that lists its refs to anyone, and refuses a pack to those who have not logged in.
type throttled struct {
	*fetchtest.Server
	refused atomic.Int64
}

// forEachThrottle runs test with both kinds of refusal, over our own HTTPS and over git's.
func forEachThrottle(t *testing.T, test func(*testing.T, *throttled)) {
	for name, refuse := range map[string]func(http.ResponseWriter){
		"429": func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		"ERR": func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
			_, _ = w.Write(appendPacket(nil, "ERR This forge is temporarily limiting some unauthenticated downloads."))
		},
	} {
		for _, settings := range []string{"", viaGit} {
			t.Run(fmt.Sprint(name, ", through git ", settings != ""), func(t *testing.T) {
				s := &throttled{}
				s.Server, _ = serve(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
					body, _ := io.ReadAll(r.Body)
					r.Body = io.NopCloser(bytes.NewReader(body))
					switch _, password, sent := r.BasicAuth(); {
					case sent && password != private.Password:
						w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
						w.WriteHeader(http.StatusUnauthorized)
					case !sent && bytes.Contains(body, []byte("command=fetch")):
						s.refused.Add(1)
						refuse(w)
					default:
						git.ServeHTTP(w, r)
					}
				}})
				appendConfig(t, s.Server, settings)
				for _, name := range []string{"acme/tools", "acme/other"} {
					s.Repo(t, name).Commit(files{"a": "a"})
				}
				test(t, s)
			})
		}
	}
}

func TestThrottleIsMetWithALoginThatIsKeptForTheHost(t *testing.T) {
	forEachThrottle(t, func(t *testing.T, s *throttled) {
		actions := useHelper(t, s.Server, s.URL, private.Password)
		c := newClient(t)
		wantFetched(t, open(t, c, "acme/tools"), "a", "a")
		wantFetched(t, open(t, c, "acme/other"), "a", "a")
		if s.refused.Load() != 1 || actions() != "get store" {
			t.Errorf("was refused %d times, and the helper was told %q", s.refused.Load(), actions())
		}
	})
}

func TestThrottleWithoutAGoodLoginNeedsOne(t *testing.T) {
	forEachThrottle(t, func(t *testing.T, s *throttled) {
		wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrAuth)
		if s.refused.Load() != transfer.MaxAttempts {
			t.Errorf("asked %d times", s.refused.Load())
		}
		useHelper(t, s.Server, s.URL, "wr0ng")
		wantError(t, openError(t.Context(), t, newClient(t), "acme/tools"), ErrAuth)
	})
}

func TestBackgroundWorkStopsAtTheFirstThrottle(t *testing.T) {
	forEachThrottle(t, func(t *testing.T, s *throttled) {
		actions := useHelper(t, s.Server, s.URL, private.Password)
		c := newClient(t)
		wantError(t, openError(background(t), t, c, "acme/tools"), ErrDeferred)
		s.Reset()
		wantError(t, openError(background(t), t, c, "acme/other"), ErrDeferred)
		wantRequests(t, s.Server, 0)
		if s.refused.Load() != 1 || actions() != "" {
			t.Errorf("was refused %d times, and the helper was told %q", s.refused.Load(), actions())
		}
		must(t, openError(t.Context(), t, c, "acme/other"))
	})
}
