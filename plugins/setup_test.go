package plugins_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

// installSettings installs pg, whose server exits after telling what it was given.
func (w *world) installSettings() {
	w.install(w.folder("pg", map[string]string{
		".claude-plugin/plugin.json": `{"name": "pg", "userConfig": {
			"port": {"type": "number", "title": "Port", "description": "d", "default": 5432},
			"pass": {"type": "string", "title": "Password", "description": "d", "required": true, "sensitive": true}}}`,
		".mcp.json": `{"db": {"command": "sh", "args": ["-c", "echo $0 $1 $2 $PG_EXTRA length $(printf %s $0 | wc -c | tr -d ' ') >&2",
			"${PG_DSN}", "${user_config.pass}", "${user_config.port}"]}}`,
	}))
}

func TestValuesComeFromStoreThenEnvironmentThenDefault(t *testing.T) {
	w := newWorld(t)
	w.installSettings()
	got := w.load("pg")["db"]
	w.wantState(got, activity.NeedsSetup)
	if !slices.Equal(got.Missing, []string{"PG_DSN", "pass"}) {
		t.Fatalf("misses %q", got.Missing)
	}

	t.Setenv("PG_DSN", "hunter1")
	w.must(w.set("pg", "pass", "hunter2\r\n"))
	w.wantState(w.report("pg").MCPServers[0], activity.Queued)
	w.wantState(w.load("pg")["db"], activity.Failed, "[redacted] [redacted] 5432 length 7")

	w.must(w.set("pg", "PG_DSN", "hunter333"))
	w.must(w.set("pg", "port", "6543"))
	w.must(w.set("pg", "PG_EXTRA", "hunter4"))
	w.wantState(w.load("pg")["db"], activity.Failed, "6543 [redacted] length 9")

	values, err := w.Setup.Values("pg")
	w.must(err)
	if shown := fmt.Sprint(values, w.report("pg"), w.tree("activity")); len(values) != 4 || strings.Contains(shown, "hunter") {
		t.Errorf("want four keys and no secret in %s", shown)
	}
	for name, file := range w.tree(".") {
		if strings.Contains(file, "hunter") && (filepath.Base(name) != "values.json" || !strings.HasPrefix(file, "-rw-------")) {
			t.Errorf("%s holds a secret: %.10s", name, file)
		}
	}

	w.must(w.set("pg", "pass", ""))
	w.wantState(w.load("pg")["db"], activity.NeedsSetup, "pass")
}

func TestNamesakeInheritsNoValue(t *testing.T) {
	w := newWorld(t)
	w.installSettings()
	w.must(w.set("pg", "pass", "hunter2"))
	w.remove("pg", false)
	w.installSettings()
	w.wantState(w.load("pg")["db"], activity.NeedsSetup, "pass")
}

func TestBadValuesAreRefused(t *testing.T) {
	w := newWorld(t)
	w.installSettings()
	w.refuses(w.set("pg", "port", "many"), fault.Invalid, "number")
	w.refuses(w.set("pg", "pass", "a\x00b"), fault.Invalid, "UTF-8")
	w.refuses(w.set("pg", "pass", strings.Repeat("x", 1<<20)), fault.Invalid, "64 KiB")
	w.refuses(w.set("pg", "A=b", "c"), fault.Invalid, "letters, digits")
	w.refuses(w.set("pg", "PLUGIN_ROOT", "/"), fault.Invalid, "PLUGIN_ROOT")
	w.offers(w.set("gp", "pass", "x"), fault.Unknown, fault.List.Of(), `"gp"`)
}

func TestDamagedValuesAreNamedAndKept(t *testing.T) {
	w := newWorld(t)
	w.installSettings()
	w.must(w.set("pg", "pass", "hunter2"))
	files, _ := filepath.Glob(filepath.Join(w.Home(), "*", "*", "values.json"))
	for text, cause := range map[string]string{`{"values": {"pass": "hun`: "damaged", `{"format": 2}`: "newer plugrack"} {
		w.must(os.WriteFile(files[0], []byte(text), 0o600))
		w.explains(w.set("pg", "port", "1"), files[0], cause)
		w.wantState(w.load("pg")["db"], activity.Failed, files[0], cause)
	}
}

func TestRemoteServerIsSetUp(t *testing.T) {
	w := newWorld(t)
	remote := mcptest.Serve(t, mcptest.Sessions)
	w.installMCP(`{"db": {"type": "http", "url": "", "headers": {"X-Key": "${PG_KEY}"}}}`)
	w.wantState(w.load("pg")["db"], activity.NeedsSetup, "DB_MCP_URL, PG_KEY")
	w.refuses(w.set("pg", "PG_KYE", "x"), fault.Unknown, `"PG_KEY"`)

	w.must(w.set("pg", "PG_KEY", "hunter2"))
	w.must(w.set("pg", "DB_MCP_URL", strings.Replace(remote.URL, "http:", "ftp:", 1)))
	w.wantState(w.load("pg")["db"], activity.Failed, "HTTPS")
	w.must(w.set("pg", "DB_MCP_URL", remote.URL))
	w.wantState(w.load("pg")["db"], activity.Ready)
	w.says(remote.Requests()[0].Header.Get("X-Key"), "hunter2")

	w.must(w.set("pg", "PG_KEY", "a\r\nX-Other: b"))
	w.wantState(w.load("pg")["db"], activity.Failed, "X-Key", "line break")
}

func TestLoginPicksTheServerThatWantsOne(t *testing.T) {
	w := newWorld(t)
	authority := mcptest.NewAuthority(t)
	w.installMCP(fmt.Sprintf(`{"open": {"url": %q}, "closed": {"url": %q}, "local": {"command": "true"}}`,
		mcptest.Serve(t, mcptest.Sessions).URL, mcptest.Serve(t, mcptest.Sessions, authority.Protect).URL))
	var page string
	paste := func(_ context.Context, address string) (string, error) {
		page = address
		return mcptest.BrowseElsewhere(address)
	}
	w.refuses(w.Setup.Login(t.Context(), "pg", paste), fault.Ambiguous, "pg/closed, pg/open")
	w.offers(w.Setup.Login(t.Context(), "pg/local", paste), fault.Unsupported, fault.Set.Of("pg", "KEY"))

	w.wantState(w.load("pg")["closed"], activity.NeedsAuth)
	w.must(w.Setup.Login(t.Context(), "pg", paste))
	w.wantState(w.load("pg")["closed"], activity.Ready)
	if notices, err := w.Setup.Logout(t.Context(), "pg"); err != nil || len(notices) > 0 {
		t.Fatal(notices, err)
	}
	w.wantState(w.load("pg")["closed"], activity.NeedsAuth)

	w.must(w.set("pg", "CLOSED_CLIENT_ID", mcptest.ClientID))
	w.must(w.set("pg", "CLOSED_CLIENT_SECRET", mcptest.ClientSecret))
	w.must(w.Setup.Login(t.Context(), "pg/closed", paste))
	w.says(page, "client_id="+mcptest.ClientID)
	w.wantState(w.load("pg")["closed"], activity.Ready)
}
