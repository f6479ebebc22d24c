package mcpclient_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

func TestCheckCopesWithQuirks(t *testing.T) {
	t.Parallel()
	for _, mode := range []mcptest.Mode{mcptest.Good, mcptest.Old, mcptest.IgnoreProbe, mcptest.DieOnProbe, mcptest.NewOnly, mcptest.QuitOnHello, mcptest.Slow} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			spec := child(mode)
			pids := tracked(t, &spec)
			result := wantReady(t, spec)
			if stateless := result.Protocol == "2026-07-28"; stateless != (mode == mcptest.NewOnly || mode == mcptest.QuitOnHello) {
				t.Errorf("spoke %s", result.Protocol)
			}
			wantText(t, fmt.Sprintf("%s", result.Tools), "9007199254740993")
			waitUntilGone(t, pids)
		})
	}
}

func TestCrashGivesExitCodeAndStderr(t *testing.T) {
	t.Parallel()
	result, err := mcpclient.Check(limited(t), child(mcptest.Crash))
	exit, ok := errors.AsType[*mcpclient.ExitError](err)
	if !ok || exit.Code != 3 || err.Error() != "exited 3: "+mcptest.CrashMessage || len(result.Stderr) != 3 {
		t.Errorf("got %v, stderr %q", err, result.Stderr)
	}
}

func TestHungServerIsKilled(t *testing.T) {
	t.Parallel()
	spec := child(mcptest.Hang)
	pids := tracked(t, &spec)
	ctx, cancel := context.WithCancelCause(t.Context())
	outcome := make(chan error)
	go func() {
		_, err := mcpclient.Check(ctx, spec)
		outcome <- err
	}()
	waitFor(t, "the server", func() bool { return len(mcptest.PIDs(pids)) == 1 })
	tooSlow := errors.New("too slow")
	cancel(tooSlow)
	if err := <-outcome; !errors.Is(err, tooSlow) || mcptest.Alive(mcptest.PIDs(pids)[0]) {
		t.Errorf("got %v; want the context's cause, and the server gone", err)
	}
}

func TestBannerIsLogged(t *testing.T) {
	t.Parallel()
	spec := child(mcptest.Banner)
	log := logOf(&spec)
	wantReady(t, spec)
	if want := "stdout: Acme server 1.0 is listening\nstdout: {\"level\":\"info\"}"; log.String() != want {
		t.Errorf("logged %q", log)
	}
}

func TestFloodIsThinnedAndCounted(t *testing.T) {
	t.Parallel()
	spec := child(mcptest.Flood)
	log := logOf(&spec)
	result := wantReady(t, spec)
	wantText(t, log, "more lines of output were not logged")
	if len(log.lines) > 1000 || len(result.Stderr) != 20 {
		t.Errorf("logged %d lines and kept %d", len(log.lines), len(result.Stderr))
	}
}

func TestCloseStopsGrandchild(t *testing.T) {
	t.Parallel()
	spec := child(mcptest.Grandchild)
	pids := tracked(t, &spec)
	c := dial(t, spec).open()
	waitFor(t, "the grandchild", func() bool { return len(mcptest.PIDs(pids)) == 2 })
	c.Close(mcpclient.ErrClosed)
	waitUntilGone(t, pids)
}

func TestGroupEndsWhenItsHostIsKilled(t *testing.T) {
	if os.Getenv(aloneVariable) != "" {
		dial(t, child(mcptest.Grandchild)).next()
		return
	}
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			pids := filepath.Join(t.TempDir(), "pids")
			host := alone(t)
			host.Env = append(host.Env, mcptest.PIDFileVariable+"="+pids)
			if err := host.Start(); err != nil {
				t.Fatal(err)
			}
			waitFor(t, "the grandchild", func() bool { return len(mcptest.PIDs(pids)) == 2 })
			if err := host.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			_ = host.Wait()
			waitUntilGone(t, pids)
		})
	}
}

func TestLastMessagesOutliveTheServer(t *testing.T) {
	t.Parallel()
	const first = `{"jsonrpc":"2.0", "method":"a","x":1.0}`
	const second = `{"jsonrpc":"2.0","method":"b"}`
	c := dial(t, shell(`printf '%s\r\n[%s]' '`+first+`' '`+second+`'; kill -9 $$`))
	a := c.next()
	b := c.next()
	if a != first || b != second {
		t.Errorf("got %s and %s", a, b)
	}
	wantText(t, c.ending(), "ended by signal 9")
}

func TestOversizedMessageEndsTheLink(t *testing.T) {
	t.Parallel()
	wantText(t, dial(t, shell("cat /dev/zero")).ending(), "64 MiB")
}

func TestEnvironmentAndFolder(t *testing.T) {
	t.Parallel()
	spec := child(mcptest.Good)
	spec.Dir = t.TempDir()
	spec.Env = []string{"HOME=first", "HOME=last"}
	c := dial(t, spec).open()
	wantText(t, c.ask(call("inspect", `{"name":"HOME"}`, "")), `"last"`)
	wantText(t, c.ask(call("inspect", `{"name":"cwd"}`, "")), spec.Dir)
}

func TestSecretsStayOutOfLogsAndErrors(t *testing.T) {
	t.Parallel()
	const secret = "hunter2/+&\nhunter3"
	spec := child(mcptest.LeakAndCrash)
	spec.Args = append(spec.Args, "--key=hunter2%2F%2B%26%0Ahunter3")
	spec.Env = []string{"KEY=" + secret}
	spec.Secrets = []string{secret}
	log := logOf(&spec)
	result, err := mcpclient.Check(limited(t), spec)
	all := fmt.Sprint(err, result.Stderr, log)
	wantText(t, all, "--key=[redacted]", "KEY=[redacted]")
	if strings.Contains(all, "hunter") {
		t.Errorf("a secret got out: %v", err)
	}
}

func TestFailedStartNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string, mode os.FileMode) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for want, spec := range map[string]mcpclient.Spec{
		"put it on PATH":    {Command: "no-such-program-anywhere"},
		"gone does not":     {Command: filepath.Join(dir, "gone")},
		"is not executable": {Command: write("plain", "#!/bin/sh\n", 0o600)},
		"without CRLF":      {Command: write("crlf", "#!/bin/sh\r\n", 0o700)},
		"must start with":   {Command: write("bare", "echo\n", 0o700)},
		"working folder":    {Command: "sh", Dir: filepath.Join(dir, "nowhere")},
	} {
		released := false
		spec.Transport = mcpclient.Stdio
		spec.Hold = func() (func(), error) { return func() { released = true }, nil }
		_, err := mcpclient.Check(limited(t), spec)
		wantText(t, err, want)
		if !released {
			t.Errorf("%s: the hold was kept", want)
		}
	}
}
