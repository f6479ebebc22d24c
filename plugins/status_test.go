package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/plugins/report"
)

// installMCP installs the plugin pg, with a skill and this .mcp.json.
func (w *world) installMCP(config string) {
	w.t.Helper()
	w.install(w.folder("pg", map[string]string{".mcp.json": config, "skills/jot/SKILL.md": skillText("jot", "")}))
}

// load returns the servers of a plugin, by name, after Status.
func (w *world) load(plugin string) map[string]report.Server {
	w.t.Helper()
	reports, err := w.status(w.t.Context(), plugin)
	w.must(err)
	servers := map[string]report.Server{}
	for _, server := range reports[0].MCPServers {
		servers[server.Name] = server
	}
	return servers
}

func (w *world) wantState(server report.Server, state activity.State, errorParts ...string) {
	w.t.Helper()
	if server.State != state {
		w.t.Fatalf("want %s, got %+v", state, server)
	}
	w.says(server.Error, errorParts...)
}

func (w *world) logOf(ref string) string {
	w.t.Helper()
	events, _, err := w.Activity.Tail(activity.Query{}.About(ref))
	w.must(err)
	var text strings.Builder
	for _, e := range events {
		fmt.Fprintln(&text, e.Level, e.Text)
	}
	return text.String()
}

// trackServers returns a function that lists the test servers started so far.
func (w *world) trackServers() func() []int {
	file := filepath.Join(w.t.TempDir(), "pids")
	w.t.Setenv(mcptest.PIDFileVariable, file)
	return func() []int { return mcptest.PIDs(file) }
}

func TestGoodAndCrashingServers(t *testing.T) {
	w := newWorld(t)
	started := w.trackServers()
	w.installMCP(mcptest.Config(map[string]mcptest.Mode{"good": mcptest.Good, "bad": mcptest.Crash}))
	if len(started()) > 0 {
		t.Fatal("the install started a server")
	}
	servers := w.load("pg")
	w.wantState(servers["good"], activity.Ready)
	w.wantState(servers["bad"], activity.Failed, "exited 3", mcptest.CrashMessage)
	if servers["good"].Tools != mcptest.ToolCount || !slices.Contains(servers["bad"].Stderr, "starting up") {
		t.Errorf("got %+v", servers)
	}
	w.says(w.logOf("pg"), "ok 1 skill ready", "ok connected, 5 tools")
	w.says(w.logOf("pg/bad"), "stderr: "+mcptest.CrashMessage, "error exited 3")

	// Another process sees the outcome, and starts nothing for it.
	if report := w.at(w.Home()).report("pg"); report.State != activity.Failed || report.MCPServers[0].Seen.IsZero() {
		t.Errorf("the list shows %+v", report)
	}
	if pids := started(); len(pids) != 2 || slices.ContainsFunc(pids, mcptest.Alive) {
		t.Errorf("started %v; want two, both stopped", pids)
	}
}

func TestStatesArePublishedAsTheyAreReached(t *testing.T) {
	w := newWorld(t)
	w.installMCP(mcptest.Config(map[string]mcptest.Mode{"a-hung": mcptest.Hang, "b-good": mcptest.Good}))
	watching, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	changed := w.Watch(watching)
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error, 1)
	go func() {
		_, err := w.status(ctx)
		outcome <- err
	}()
	for range changed {
		if servers := w.report("pg").MCPServers; servers[0].State == activity.Loading && servers[1].State == activity.Ready {
			break
		}
	}
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) || watching.Err() != nil {
		t.Fatalf("Status: %v; watch: %v", err, watching.Err())
	}
	w.wantState(w.report("pg").MCPServers[0], activity.Queued)
}

func TestHungServerFailsAtTheTimeLimit(t *testing.T) {
	w := newWorld(t)
	w.installMCP(`{"db": {"command": "sleep", "args": ["600"]}}`)
	t.Setenv("PLUGRACK_CHECK_TIMEOUT", "50ms")
	w.wantState(w.load("pg")["db"], activity.Failed, "no answer in 50ms")
	t.Setenv("PLUGRACK_CHECK_TIMEOUT", "soon")
	_, err := w.status(t.Context())
	w.refuses(err, fault.Invalid, "PLUGRACK_CHECK_TIMEOUT")
}

func TestStatusStartsNothingThatIsOffOrRunning(t *testing.T) {
	w := newWorld(t)
	started := w.trackServers()
	w.installMCP(mcptest.Config(map[string]mcptest.Mode{"off": mcptest.Good, "running": mcptest.Good}))
	w.turn("pg", false)
	w.wantState(w.load("pg")["running"], activity.Off)

	w.turn("pg", true)
	w.turn("pg/off", false)
	reports, err := w.Reports.List("pg")
	w.must(err)
	gateway, err := w.Activity.Hold(activity.ServerState{Plugin: "pg", Server: "running", Version: reports[0].Digest, State: activity.Ready, Tools: 9, By: "codex"})
	w.must(err)
	defer func() { w.must(gateway.Release()) }()
	servers := w.load("pg")
	w.wantState(servers["off"], activity.Off)
	if got := servers["running"]; got.Tools != 9 || !slices.Equal(got.RunningIn, []string{"codex"}) || len(started()) > 0 {
		t.Errorf("got %+v, and started %v", got, started())
	}
}

func TestStatusReadsSkillsAgain(t *testing.T) {
	w := newWorld(t)
	w.installMCP(`{}`)
	w.write("plugins/pg/skills/jot/SKILL.md", "no front matter")
	reports, err := w.status(t.Context())
	w.must(err)
	if !reports[0].Failed() || len(reports[0].Skills) > 0 {
		t.Errorf("got %+v", reports[0])
	}
	w.says(w.logOf("pg"), "error skills/jot/SKILL.md")
}

func portable(server string) map[string]string {
	const schemas = "https://agent-plugins.org/schemas/1.0.0/"
	return map[string]string{
		"plugin.json": `{"$schema": "` + schemas + `plugin.schema.json", "name": "pg"}`,
		"mcp.json":    `{"$schema": "` + schemas + `mcp.schema.json", "mcpServers": {"db": ` + server + `}}`,
	}
}

func TestServerGetsItsRealFolders(t *testing.T) {
	w := newWorld(t)
	link := filepath.Join(t.TempDir(), "link")
	w.must(os.Symlink(t.TempDir(), link))
	w = w.at(filepath.Join(link, "store"))
	t.Setenv("PLUGIN_ROOT", "/inherited")
	w.install(w.folder("pg", portable(`{"type": "stdio", "command": "sh", "cwd": "${PLUGIN_DATA}/work",
		"args": ["-c", "echo \"$PLUGIN_ROOT $PLUGIN_DATA $(pwd -P) $0\" >&2", "${HOME} $(id)"]}`)))
	report := w.report("pg")
	got := w.load("pg")["db"]
	root, _ := filepath.EvalSymlinks(report.Path)
	data, _ := filepath.EvalSymlinks(report.DataPath)
	w.wantState(got, activity.Failed, fmt.Sprintf("exited 0: %s %s %[2]s/work ${HOME} $(id)", root, data))

	w.must(os.Remove(filepath.Join(data, "work")))
	w.must(os.Symlink(t.TempDir(), filepath.Join(data, "work")))
	w.wantState(w.load("pg")["db"], activity.Failed, "no folder inside the plugin's data folder")
}

func TestCheckDoesNotRunInTheCurrentFolder(t *testing.T) {
	w := newWorld(t)
	w.installMCP(`{"db": {"command": "sh", "args": ["-c", "pwd >&2"]}}`)
	w.wantState(w.load("pg")["db"], activity.Failed, filepath.Join("plugin-data", "pg"))
}

func TestFollowLogsGoesOnFromTheTail(t *testing.T) {
	w := newWorld(t)
	w.installMCP(`{}`)
	w.turn("pg", false)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []string
	for event, err := range w.Activity.Follow(ctx, activity.Query{Plugin: "pg", Limit: 1}) {
		w.must(err)
		got = append(got, event.Text)
		if len(got) == 2 {
			break
		}
		w.at(w.Home()).remove("pg", false)
	}
	if len(got) != 2 || got[1] != "removed" {
		t.Errorf("followed %q", got)
	}
}

func BenchmarkStatusOf50SlowServers(b *testing.B) {
	w := newWorld(b)
	modes := map[string]mcptest.Mode{}
	for i := range 50 {
		modes[fmt.Sprint("server-", i)] = mcptest.Slow
	}
	w.installMCP(mcptest.Config(modes))
	for b.Loop() {
		for _, server := range w.load("pg") {
			w.wantState(server, activity.Ready)
		}
	}
}
