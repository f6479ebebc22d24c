package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A stall makes a git server stop in the middle of each answer, while it is on.
type stall struct {
	on      atomic.Bool
	reached atomic.Int32
}

func openStallingShop(t *testing.T) (shop, *stall) {
	var st stall
	s := newShop(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if st.on.Load() {
			w = halfWriter{w, r, &st.reached}
		}
		git.ServeHTTP(w, r)
	}})
	s.OK("marketplace", "add", "acme/shop")
	st.on.Store(true)
	return s, &st
}

func TestTUIHangUpStopsItsServers(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	pids := filepath.Join(t.TempDir(), "pids")
	u.Setenv(mcptest.PIDFileVariable + "=" + pids)
	installAcme(u, mcptest.Config(map[string]mcptest.Mode{"stuck": mcptest.Hang}))
	term := u.Terminal()
	term.See("acme")
	term.Press("r")
	harness.WaitFor(t, "the server to start", func() bool { return len(mcptest.PIDs(pids)) > 0 })
	term.Signal(syscall.SIGHUP)
	term.Exits(130)
	term.IsRestored()
	harness.WaitFor(t, "the server to stop", func() bool { return !mcptest.Alive(mcptest.PIDs(pids)[0]) })
}

func TestTUIDroppedConnectionLeavesAWholeStore(t *testing.T) {
	t.Parallel()
	s, stall := openStallingShop(t)
	cmd := s.Command()
	// This pty has no reader to keep it open, so closing it hangs up as sshd does.
	line, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	readUntil(t, line, "2 to browse")
	fmt.Fprint(line, "+notes@shop\r")
	harness.WaitFor(t, "the download to begin", func() bool { return stall.reached.Load() > 0 })
	_ = line.Close()
	_ = cmd.Wait()
	if !cmd.ProcessState.Exited() {
		t.Errorf("it did not end by itself: %v", cmd.ProcessState)
	}
	stall.on.Store(false)
	s.OK("doctor")
	harness.Contains(t, s.OK("install", "notes", "--yes"), "installed 1.0.0")
}

func TestTUIOverSSHThatDropsLeavesAWholeStoreAndNoProcess(t *testing.T) {
	t.Parallel()
	s, stall := openStallingShop(t)
	_, ssh, _ := strings.Cut(s.server.SSHD(t).Env()[0], "=")
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		t.Skip("needs /proc")
	}
	installAcme(s.User, mcptest.Config(map[string]mcptest.Mode{"stuck": mcptest.Hang}))
	remote := "exec env -i"
	for _, word := range append(s.Env, harness.Binary(t)) {
		remote += " '" + word + "'"
	}
	term := harness.StartTerminal(t, exec.CommandContext(t.Context(), "sh", "-c", "exec "+ssh+` -tt "$0" "$1"`, fetchtest.SSHAlias, remote), 80, 24)
	term.See("acme", "? help")
	term.Press("r")
	harness.WaitFor(t, "the server to start", func() bool { return strings.Contains(s.OK("logs"), "starting") })
	term.Press("+notes@shop\r")
	harness.WaitFor(t, "the download to begin", func() bool { return stall.reached.Load() > 0 })
	if running := processesOf(s.Store); running < 3 {
		t.Fatalf("want the TUI, its guard and a server; found %d processes", running)
	}

	term.Signal(syscall.SIGKILL)
	harness.WaitFor(t, "every process to end", func() bool { return processesOf(s.Store) == 0 })
	stall.on.Store(false)
	s.OK("doctor")
	harness.Contains(t, s.OK("install", "notes", "--yes"), "installed 1.0.0")
}

// processesOf counts the processes whose environment names a store.
func processesOf(store string) (n int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environment, _ := os.ReadFile(file); bytes.Contains(environment, []byte(store)) {
			n++
		}
	}
	return n
}
