package manifest_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/plugins/report"
)

// runCase is a server of an installed package, and what a real process or endpoint sees of the client.
// In its texts <root> and <data> are the plugin's folders, <near> an endpoint of streamable HTTP, and <old> one of SSE.
type runCase struct {
	name, server string
	before       func(*client) // after the install
	fails        string        // in the server's error; empty for one that is ready
	sees         []string      // whole lines, or runs of them
	never        string
}

func probe(fields string) string { return stdio(`"command": "./my tools/probe"` + fields) }

const teamHeader = `, "headers": {"X-Team": "${HOME} ${PLUGIN_ROOT}"}`

var running = []runCase{
	{name: "7.2.1/a relative command is one token, from the root", server: probe(`, "cwd": "${PLUGIN_DATA}"`), sees: []string{"program <root>/my tools/probe"}},
	{name: "7.2.1/a bare command is searched for", server: stdio(`"command": "acme-probe"`), sees: []string{"cwd <root>"}, never: "program <root>"},
	{name: "7.2.1/a bare command is not the package's", server: stdio(`"command": "bundled"`), fails: "bundled was not found"},
	{name: "7.2.1/nothing expands in command", server: stdio(`"command": "./${PLUGIN_DATA}"`), sees: []string{"program <root>/${PLUGIN_DATA}"}},
	{name: "7.2.1/args reach no shell", server: probe(`, "args": ["a b", "", "$(c); *"]`), sees: []string{"arg a b\narg \narg $(c); *"}},
	{name: "7.2.1/cwd is the root by default", server: probe(""), sees: []string{"cwd <root>"}},
	{name: "7.2.1/a relative cwd starts at the root", server: probe(`, "cwd": "./skills"`), sees: []string{"cwd <root>/skills"}},
	{name: "7.2.1/cwd expands the root", server: probe(`, "cwd": "${PLUGIN_ROOT}/skills"`), sees: []string{"cwd <root>/skills"}},
	{name: "7.2.1/cwd expands the data", server: probe(`, "cwd": "${PLUGIN_DATA}/a/b"`), sees: []string{"cwd <data>/a/b"}},
	{name: "7.2.1/cwd stays in the data once resolved", server: probe(`, "cwd": "${PLUGIN_DATA}/out"`), before: (*client).linkOutOfData, fails: "data folder", never: "cwd "},
	{name: "7.2.1/headers are sent as written", server: remote("<near>", teamHeader), sees: []string{"near X-Team: ${HOME} ${PLUGIN_ROOT}"}},
	{name: "7.2.1/nothing expands in url", server: remote("<near>?a=${HOME}", ""), sees: []string{"near POST /mcp?a=${HOME}"}},
	{
		name: "7.2.1/the client's own headers win", server: remote("<near>", `, "headers": {"content-type": "text/plain", "ACCEPT": "text/plain", "mcp-session-id": "stale", "Mcp-Protocol-Version": "stale"}`),
		sees: []string{"near Content-Type: application/json"}, never: "stale",
	},
	{name: "7.2.1/headers follow no redirect to another origin", server: remote("<near>?redirect", teamHeader), fails: "another origin", never: "far "},
	{name: "7.2.1/headers follow no SSE endpoint to another origin", server: `{"type": "sse", "url": "<near>?endpoint"` + teamHeader + `}`, fails: "another origin", never: "far "},
	{name: "7.2.1/a refused login is a failure to connect", server: remote("<near>?login", ""), fails: "login"},
	{name: "7.2.1/streamable HTTP is tried first if declared", server: remote("<near>", ""), sees: []string{"start\nnear POST /mcp"}},
	{name: "7.2.1/SSE is tried first if declared", server: `{"type": "sse", "url": "<old>"` + teamHeader + `}`, sees: []string{"start\nold GET /mcp", "old X-Team: ${HOME} ${PLUGIN_ROOT}"}},
	{name: "7.2.2/a server that cannot start costs only itself", server: stdio(`"command": "./gone"`), fails: "does not exist"},
	{name: "7.2.2/a failed handshake costs only its server", server: stdio(`"command": "true"`), fails: "exited"},
	{name: "7.2.2/a failed connection costs only its server", server: remote("<near>?gone", ""), fails: "404"},
	{name: "9.1/the two folders replace inherited ones", server: probe(""), sees: []string{"PLUGIN_ROOT=<root>", "PLUGIN_DATA=<data>"}, never: "PLUGIN_ROOT=inherited"},
	{name: "9.1/the data folder is made, and writable", server: probe(""), before: (*client).removeData, sees: []string{"wrote <data>/mark"}},
	{name: "9.1/the data outlives an update", server: probe(""), before: (*client).runAndUpdate, sees: []string{"found <data>/mark", "cwd <root>"}},
	{name: "9.1/env overlays the base", server: probe(`, "env": {"TEAM": "ours"}`), sees: []string{"TEAM=ours"}, never: "TEAM=inherited"},
	{
		name: "9.2/every occurrence expands", server: probe(`, "args": ["${PLUGIN_ROOT}:${PLUGIN_DATA}:${PLUGIN_ROOT}", "${x${PLUGIN_ROOT}}"], "env": {"DB": "${PLUGIN_DATA}/db"}`),
		sees: []string{"arg <root>:<data>:<root>\narg ${x<root>}", "DB=<data>/db"},
	},
	{
		name: "9.2/nothing else expands", server: probe(`, "args": ["${HOME} $PLUGIN_ROOT ${CLAUDE_PLUGIN_ROOT} ${PLUGIN_ROOT:-x} ${plugin_root}", "~"]`),
		sees: []string{"arg ${HOME} $PLUGIN_ROOT ${CLAUDE_PLUGIN_ROOT} ${PLUGIN_ROOT:-x} ${plugin_root}\narg ~"},
	},
}

// client is a Manager whose servers write what they see to a log.
type client struct {
	*plugins.Manager
	t           *testing.T
	source, log string
}

func (c runCase) check(t *testing.T) {
	t.Helper()
	client := newClient(t, c.server)
	if c.before != nil {
		c.before(client)
	}
	report := client.status()
	good := report.MCPServers[0]
	other := report.MCPServers[1]
	if good.State != activity.Ready || report.Skills[0].State != activity.Ready {
		t.Errorf("the sound parts are %+v and %+v", good, report.Skills)
	}
	if (other.State == activity.Ready) != (c.fails == "") || !strings.Contains(other.Error, c.fails) {
		t.Errorf("got %s %q, want %q", other.State, other.Error, c.fails)
	}
	log, err := os.ReadFile(client.log)
	must(t, err)
	root, err := filepath.EvalSymlinks(report.Path)
	must(t, err)
	data, err := filepath.EvalSymlinks(report.DataPath)
	must(t, err)
	seen := "\n" + strings.NewReplacer(root, "<root>", data, "<data>").Replace(string(log))
	for _, lines := range c.sees {
		if !strings.Contains(seen, "\n"+lines+"\n") {
			t.Errorf("no %q in:%s", lines, seen)
		}
	}
	if c.never != "" && strings.Contains(seen, c.never) {
		t.Errorf("%q is in:%s", c.never, seen)
	}
}

const probeScript = `{
	echo "program $0"; echo "cwd $(pwd -P)"; for arg; do echo "arg $arg"; done
	env | grep -E '^(PLUGIN_ROOT|PLUGIN_DATA|TEAM|DB)='
	[ -e "$PLUGIN_DATA/mark" ] && echo "found $PLUGIN_DATA/mark"
	touch "$PLUGIN_DATA/mark" && echo "wrote $PLUGIN_DATA/mark"
} >>"$PROBE_LOG"
`

// newClient installs a package that has a sound skill and server, and this server as "other".
func newClient(t *testing.T, server string) *client {
	t.Helper()
	program, args := mcptest.Command(mcptest.Good)
	serve := fmt.Sprintf("exec '%s' %s\n", program, strings.Join(args, " "))
	script := "#!/bin/sh\n" + probeScript + serve
	home := files{"log": "start\n", "bin/acme-probe": script}.write(t)
	c := &client{t: t, log: filepath.Join(home, "log")}
	for name, value := range map[string]string{
		"HOME": home, "PATH": filepath.Join(home, "bin") + ":" + os.Getenv("PATH"), "PROBE_LOG": c.log, "PLUGIN_ROOT": "inherited", "TEAM": "inherited",
	} {
		t.Setenv(name, value)
	}
	far := mcptest.Serve(t, mcptest.Sessions, c.logRequests("far"))
	near := mcptest.Serve(t, mcptest.Sessions, misdirect(far.URL), c.logRequests("near"))
	old := mcptest.Serve(t, mcptest.LegacySSE, c.logRequests("old"))
	server = strings.NewReplacer("<near>", near.URL, "<old>", old.URL).Replace(server)
	c.source = sound.with(files{
		"mcp.json": portableMCP(`"good": `+stdio(`"command": "./good"`), `"other": `+server),
		"good":     "#!/bin/sh\n" + serve, "my tools/probe": script, "bundled": script, "${PLUGIN_DATA}": script,
	}).write(t)

	var err error
	c.Manager, err = plugins.Open(plugins.Options{Home: filepath.Join(home, "store")})
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	c.apply(c.Install.PlanInstall(t.Context(), []string{c.source}, install.Options{}))
	return c
}

func (c *client) apply(plan *install.Plan, err error) {
	must(c.t, err)
	outcome, err := plan.Apply(c.t.Context(), install.ApplyOptions{})
	must(c.t, err)
	equal(c.t, "changes", len(outcome.Done), 1)
}

func (c *client) status() plugins.Report {
	must(c.t, c.Servers.Check(c.t.Context()))
	reports, err := c.Reports.List()
	must(c.t, err)
	return reports[0]
}

func (c *client) dataPath() string {
	report, err := c.Reports.Info(c.t.Context(), "acme", report.Options{})
	must(c.t, err)
	return report.DataPath
}

func (c *client) removeData() { must(c.t, os.RemoveAll(c.dataPath())) }

func (c *client) linkOutOfData() {
	must(c.t, os.MkdirAll(c.dataPath(), 0o700))
	must(c.t, os.Symlink(c.source, filepath.Join(c.dataPath(), "out")))
}

func (c *client) runAndUpdate() {
	c.status()
	must(c.t, os.WriteFile(filepath.Join(c.source, "NEWS"), nil, 0o600))
	c.apply(c.Install.CheckUpdates(c.t.Context()))
}

func (c *client) logRequests(name string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			lines := fmt.Sprintln(name, r.Method, r.RequestURI)
			for header, values := range r.Header {
				lines += fmt.Sprintln(name, header+":", strings.Join(values, ", "))
			}
			if log, err := os.OpenFile(c.log, os.O_WRONLY|os.O_APPEND, 0); err == nil { // the test may be over
				_, _ = log.WriteString(lines)
				_ = log.Close()
			}
			next.ServeHTTP(w, r)
		})
	}
}

// misdirect makes an endpoint misbehave as its query says.
func misdirect(far string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.RawQuery {
			case "redirect":
				http.Redirect(w, r, far, http.StatusTemporaryRedirect)
			case "endpoint":
				w.Header().Set("Content-Type", "text/event-stream")
				fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", far)
			case "login":
				w.WriteHeader(http.StatusUnauthorized)
			case "gone":
				http.NotFound(w, r)
			default:
				next.ServeHTTP(w, r)
			}
		})
	}
}
