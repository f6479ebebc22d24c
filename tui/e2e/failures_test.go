package e2e

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestBadSourceGivesOneMessageAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.OK("install", "notes", "--yes")
	s.server.Repo(t, "acme/bare").Commit(fetchtest.Files{"README.md": "no catalog here"})
	s.server.Repo(t, "acme/broken").Commit(fetchtest.Files{".claude-plugin/marketplace.json": "{\n\"name\": \"broken\",\n\"plugins\": [}"})

	for _, c := range []struct{ name, command, message string }{
		{"bad URL", "marketplace add https://", "https://"},
		{"no such repository", "marketplace add acme/missing", "acme/missing"},
		{"missing ref", "marketplace add acme/shop --ref v9", `no ref "v9"`},
		{"missing ref of a plugin", "install lint --ref v9 --yes", `no ref "v9"`},
		{"no catalog", "marketplace add acme/bare", "marketplace.json"},
		{"malformed JSON", "marketplace add acme/broken", "marketplace.json:3"},
	} {
		leavesStoreAlone(s.User, func() {
			r := s.Fails(1, c.message, strings.Fields(c.command)...)
			_, message, _ := strings.Cut(r.Stderr, "plugrack: ") // progress may come first
			if r.Stdout != "" || strings.Count(message, "\n") != 1 {
				t.Errorf("%s: want a message of one line and no more, got %v", c.name, r)
			}
		})
	}
}

// halfWriter sends half of the first large write, then hangs until its client has gone.
type halfWriter struct {
	http.ResponseWriter
	request *http.Request
	stalled *atomic.Int32
}

func (w halfWriter) Write(p []byte) (int, error) {
	if !strings.Contains(string(p), "PACK") {
		return w.ResponseWriter.Write(p)
	}
	n, _ := w.ResponseWriter.Write(p[:strings.Index(string(p), "PACK")+len("PACK")])
	_ = http.NewResponseController(w.ResponseWriter).Flush()
	w.stalled.Add(1)
	<-w.request.Context().Done()
	return n, w.request.Context().Err()
}

func TestCancelledDownloadChangesNothing(t *testing.T) {
	t.Parallel()
	var stall atomic.Bool
	var stalled atomic.Int32
	s := newShop(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if stall.Load() {
			w = halfWriter{w, r, &stalled}
		}
		git.ServeHTTP(w, r)
	}})
	s.OK("marketplace", "add", "acme/shop")
	s.server.Repo(t, "acme/other").Commit(fetchtest.Files{"skills/jot/SKILL.md": jotSkill("Another.")})
	stall.Store(true)

	for sig, command := range map[syscall.Signal]string{
		syscall.SIGINT:  "marketplace add acme/other",
		syscall.SIGTERM: "install acme/other --yes",
		syscall.SIGHUP:  "install lint --yes",
	} {
		leavesStoreAlone(s.User, func() {
			before := stalled.Load()
			p := s.Start(strings.Fields(command)...)
			harness.WaitFor(t, "the download to begin", func() bool { return stalled.Load() > before })
			p.Signal(sig)
			if r := p.Wait(); r.Code != 130 || !strings.HasSuffix(r.Stderr, "plugrack: interrupted\n") {
				t.Errorf("after %v: %v", sig, r)
			}
		})
	}
}

func TestFailedRefreshKeepsTheSnapshot(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Change(fetchtest.Files{".claude-plugin/marketplace.json": "{"})
	s.Fails(1, "marketplace.json", "marketplace", "refresh")
	harness.Contains(t, s.OK("marketplace", "list"), "\tfailed\t", "marketplace.json")
	harness.Contains(t, s.OK("search"), "notes")
}

func TestPrivateRepositoryAsksOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{User: "acme", Password: "sesame"})
	s.Fails(4, "login", "marketplace", "add", "acme/shop")

	term := s.Terminal("marketplace", "add", "acme/shop")
	term.See("Username")
	term.Press("acme\r")
	term.See("Password")
	term.WaitUntilHidden()
	term.Press("sesame\r")
	term.Exits(0)
	term.See("shop added")
}

func TestSlowDownloadShowsProgressAndErasesIt(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{BitsPerSecond: 2_000_000})
	noise := make([]byte, 200_000) // random, so that it does not compress
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	s.repo.Change(fetchtest.Files{"notes/noise": string(noise)})

	term := s.Terminal("install", "acme/shop", "--path", "notes", "--yes")
	term.Exits(0)
	harness.Contains(t, term.Raw.String(), "fetching github.com/acme/shop: ")
	if screen := term.Screen(); strings.Contains(screen, "fetching") || strings.Contains(screen, "working") {
		t.Errorf("progress was left on the screen:\n%s", screen)
	}
}
