package agents

import (
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A home is a user who has the vendors' own CLIs.
type home struct{ *harness.User }

// newHome skips the test unless loopback is the only network, since the CLIs call their vendors when they can.
func newHome(t testing.TB) *home {
	t.Helper()
	harness.OptIn(t, "PLUGRACK_TEST_NODE_MODULES")
	interfaces, err := net.Interfaces()
	leadsOut := func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }
	if err != nil || slices.ContainsFunc(interfaces, leadsOut) {
		t.Skip("run this test with loopback as the only network, as .ci/run does")
	}
	h := &home{harness.NewUser(t)}
	// Copilot unpacks 235 MB of itself into each new cache.
	h.Setenv("COPILOT_PKG_CACHE_HOME=" + filepath.Join(harness.SharedDir(), "copilot"))
	// Codex would wait 5 s for a name server before it exits.
	refuser := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(refuser.Close)
	h.Setenv("HTTPS_PROXY="+refuser.URL, "NO_PROXY=127.0.0.1")
	for _, a := range agents {
		h.addProgram(a)
	}
	return h
}

func (h *home) addProgram(a *agent) {
	h.T.Helper()
	modules := os.Getenv("PLUGRACK_TEST_NODE_MODULES")
	found, _ := filepath.Glob(filepath.Join(modules, a.program))
	if len(found) == 0 {
		h.T.Fatalf("no %s in %s", a.program, modules)
	}
	if err := os.Symlink(found[0], h.program(a)); err != nil {
		h.T.Fatal(err)
	}
}

// in returns the same home for a subtest.
func (h *home) in(t testing.TB) *home { return &home{h.In(t)} }

func (h *home) connectAll() {
	h.T.Helper()
	for _, a := range agents {
		h.OK("agent", "connect", a.name)
	}
}

func (h *home) program(a *agent) string { return filepath.Join(h.Bin, a.name) }

// vendor runs a command of an agent's own CLI that must succeed.
func (h *home) vendor(a *agent, args ...string) string {
	h.T.Helper()
	r := h.try(a, args...)
	if r.Code != 0 {
		h.T.Fatal(r)
	}
	return r.Stdout
}

// try runs a command of an agent's own CLI.
func (h *home) try(a *agent, args ...string) harness.Result {
	h.T.Helper()
	return harness.Start(h.T, h.Program(h.program(a), args...)).Wait()
}

// read returns a file under the home, or "" if there is none.
func (h *home) read(name string) string {
	h.T.Helper()
	data, err := os.ReadFile(filepath.Join(h.Home, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.T.Fatal(err)
	}
	return string(data)
}

func (h *home) write(name, text string) {
	h.T.Helper()
	harness.WriteFiles(h.T, h.Home, files{name: text})
}

// find returns the files under dir whose names match pattern.
func find(dir, pattern string) []string {
	var paths []string
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches && err == nil && !d.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
