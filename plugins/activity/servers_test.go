package activity

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

var pg = Ref{Plugin: "pg", Server: "../db"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func hold(t *testing.T, b *Board, by string, state State) *Holder {
	t.Helper()
	h, err := b.Hold(ServerState{Plugin: "pg", Server: "../db", By: by, State: state})
	must(t, err)
	t.Cleanup(func() { must(t, h.Release()) })
	return h
}

func shown(t *testing.T, b *Board) string {
	t.Helper()
	snapshot, err := b.Snapshot()
	must(t, err)
	s, _ := snapshot.Server(pg)
	return fmt.Sprintf("%s by %s, %d live", s.State, s.By, len(snapshot.Live(pg)))
}

func TestWhichStateIsShown(t *testing.T) {
	b := Open(t.TempDir())
	want := func(text string) {
		t.Helper()
		if got := shown(t, b); got != text {
			t.Fatalf("got %q, want %q", got, text)
		}
	}
	hold(t, b, "codex", NeedsAuth)
	want("needs-auth by codex, 1 live")
	check := hold(t, b, ByCheck, Loading)
	want("loading by check, 1 live")
	must(t, check.Release())
	want("needs-auth by codex, 1 live")

	must(t, hold(t, b, ByCheck, Ready).Release())
	want("ready by check, 1 live")
	claude := hold(t, b, "claude", Ready)
	hold(t, b, "copilot", Failed)
	want("ready by claude, 3 live")
	must(t, claude.Release())
	want("failed by copilot, 2 live")
}

func TestForgetDropsOnePlugin(t *testing.T) {
	b := Open(t.TempDir())
	for _, plugin := range []string{"pg", "pg-tools"} {
		must(t, b.keep(ServerState{Plugin: plugin, Server: "db", State: Ready}))
		must(t, b.PutTools([]json.RawMessage{[]byte(`{"n":9007199254740993}`)}, Ref{Plugin: plugin, Server: "db"}))
	}
	must(t, b.Forget("pg"))
	snapshot, err := b.Snapshot()
	must(t, err)
	_, known := b.Tools(Ref{Plugin: "pg", Server: "db"})
	tools, _ := b.Tools(Ref{Plugin: "pg-tools", Server: "db"})
	if known || len(snapshot.Last) != 1 || fmt.Sprintf("%s", tools) != `[{"n":9007199254740993}]` {
		t.Errorf("left %+v and %s", snapshot, tools)
	}
}

func awaitSignal(t *testing.T, changed <-chan struct{}) {
	t.Helper()
	select {
	case <-changed:
	case <-time.After(30 * time.Second):
		t.Fatal("no signal came")
	}
}

func TestKilledGatewayIsNoticed(t *testing.T) {
	const dirVariable = "ACTIVITY_TEST_DIR"
	if dir := os.Getenv(dirVariable); dir != "" {
		hold(t, Open(dir), "codex", Ready)
		fmt.Println("held")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	dir := t.TempDir()
	gateway := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	gateway.Env = append(os.Environ(), dirVariable+"="+dir)
	_, err := gateway.StdinPipe()
	must(t, err)
	out, err := gateway.StdoutPipe()
	must(t, err)
	must(t, gateway.Start())
	bufio.NewScanner(out).Scan()

	b := Open(dir)
	changed := b.Watch(t.Context())
	if got := shown(t, b); got != "ready by codex, 1 live" {
		t.Fatal(got)
	}
	must(t, gateway.Process.Kill())
	_ = gateway.Wait()
	awaitSignal(t, changed)
	if got := shown(t, b); got != "ready by codex, 0 live" {
		t.Error(got)
	}
	if got := tail(t, b, Query{}); !slices.Equal(got, []string{"the gateway was killed"}) {
		t.Errorf("logged %q", got)
	}
}

func TestWatchSeesEachKindOfChange(t *testing.T) {
	for name, change := range map[string]func(b *Board, extra string){
		"log":   func(b *Board, _ string) { b.Record(Event{Text: "x"}) },
		"state": func(b *Board, _ string) { must(t, b.keep(ServerState{Plugin: "pg"})) },
		"held":  func(b *Board, _ string) { hold(t, b, "codex", Loading) },
		"extra": func(_ *Board, extra string) { must(t, os.WriteFile(filepath.Join(extra, "f"), nil, 0o600)) },
	} {
		b := Open(t.TempDir())
		extra := filepath.Join(t.TempDir(), name)
		changed := b.Watch(t.Context(), extra)
		change(b, extra)
		awaitSignal(t, changed)
	}
}

func TestWorst(t *testing.T) {
	if got := []State{Worst(), Worst(Off, Ready), Worst(Ready, Loading), Worst(Failed, Loading, NeedsAuth)}; !slices.Equal(got, []State{"", Ready, Loading, Failed}) {
		t.Errorf("got %q", got)
	}
}
