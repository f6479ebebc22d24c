package plain

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

type texts = map[string]string

func command(line string) Server {
	words := strings.Fields(line)
	return Server{Name: "db", Command: words[0], Args: words[1:]}
}

func launchOf(t *testing.T, d Definition, values texts) manifest.Launch {
	t.Helper()
	lookup := func(name string) (string, bool) { return values[name], true }
	launch, err := manifest.Load(d.Files(), manifest.Options{Name: "db"}).Servers[0].Expand(manifest.Values{Lookup: lookup})
	if err != nil {
		t.Fatal(err)
	}
	return launch
}

func TestASecretLeavesTheDefinitionAndStillReachesTheServer(t *testing.T) {
	const random = "a1b2c3d4e5f6a7b8c9d0e1f2"
	for secret, servers := range map[string][]Server{
		"hunter2": {
			{Name: "db", Command: "x", Env: texts{"API_KEY": "hunter2"}},
			{Name: "db", Command: "x", Env: texts{"DATABASE_URL": "postgres://me:hunter2@db/x"}},
			command("x --api-key hunter2"), command("x --token=hunter2"), command("docker run -e PGPASSWORD=hunter2 pg"),
			command("docker run --env=PGPASSWORD=hunter2 pg"), command("x postgres://me:hunter2@db/x"), command("x https://h.example/?key=hunter2"),
			{Name: "db", Command: "x", Args: []string{"--header", "Authorization: Bearer hunter2"}},
			{Name: "db", Type: "http", URL: "https://h.example/mcp?a=1&api_key=hunter2"},
			{Name: "db", Type: "http", URL: "https://h.example", Headers: texts{"Authorization": "Bearer hunter2", "X-Api-Key": "hunter2!"}},
		},
		random: {
			{Name: "db", Command: "x", Env: texts{"ACME": random}},
			{Name: "db", Type: "http", URL: "https://h.example/s/" + random + "/mcp"},
			{Name: "db", Type: "http", URL: "https://h.example", Headers: texts{"X-Acme": random}},
		},
		"ghp_abcdefghijklmnopqrst": {command("x ghp_abcdefghijklmnopqrst")},
	} {
		for _, typed := range servers {
			sealed, err := typed.Seal()
			if err != nil || strings.Contains(string(sealed.Definition), secret) {
				t.Fatalf("%+v is sealed as %s: %v", typed, sealed.Definition, err)
			}
			got := launchOf(t, sealed.Definition, sealed.Values)
			got.Used = texts{}
			if want := launchOf(t, define(typed), nil); !reflect.DeepEqual(got, want) {
				t.Errorf("it starts as %+v, not as %+v", got, want)
			}
		}
	}
}

func TestWhatIsNoSecretStaysAsTyped(t *testing.T) {
	for _, typed := range []Server{
		command("npx -y @modelcontextprotocol/server-filesystem@2025.1.14 . /srv --token-file t --api-key ${KEY}"),
		{Name: "db", Command: "x", Env: texts{"LOG": "debug", "USE_KEY": "true", "TOKEN": "${T}", "MODEL": "claude-sonnet-4-20250514"}},
		{Name: "db", Type: "http", URL: "https://h.example/v1/mcp?key=${K}&tools=a", Headers: texts{"Authorization": "Bearer ${T}", "X-Team": "red"}},
	} {
		if sealed, err := typed.Seal(); err != nil || sealed.Definition != define(typed) || len(sealed.Values) > 0 {
			t.Errorf("%+v is sealed as %+v: %v", typed, sealed, err)
		}
	}
}

func TestALoginInTheURLBecomesAHeader(t *testing.T) {
	sealed, err := Server{Name: "db", URL: "https://me:pw@h.example/sse"}.Seal()
	want := Server{Name: "db", Type: "sse", URL: "https://h.example/sse", Headers: texts{"Authorization": "Basic ${DB_TOKEN}"}}
	if err != nil || sealed.Definition != define(want) || sealed.Values["DB_TOKEN"] != "bWU6cHc=" {
		t.Errorf("%+v, %v", sealed, err)
	}
}

func TestRelativePathsStartWhereTheyWereTyped(t *testing.T) {
	typed := command("./run main.js . other.js")
	if _, err := typed.Seal(); !errors.Is(err, fault.Invalid) {
		t.Errorf("with no folder: %v", err)
	}
	typed.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(typed.Dir, "main.js"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	sealed, _ := typed.Seal()
	got := launchOf(t, sealed.Definition, sealed.Values)
	if strings.Contains(string(sealed.Definition), typed.Dir) || got.Command != typed.Dir+"/run" || !slices.Equal(got.Args, []string{typed.Dir + "/main.js", ".", "other.js"}) {
		t.Errorf("%s starts as %+v", sealed.Definition, got)
	}
}

func TestOriginChangesWithWhoGetsTheSecrets(t *testing.T) {
	at := func(url string) Server { return Server{URL: url} }
	seen := map[string]bool{}
	for _, alike := range [][]Server{
		{at("https://a.example/mcp"), at("https://A.example:443/v2?key=${K}")},
		{at("https://a.example:8443/mcp")},
		{at("https://b.example/mcp")},
		{command("npx -y @acme/a"), command("npx --yes @acme/a@2 --verbose /srv")},
		{command("npx -y @acme/b")},
		{command("npx -p a serve"), command("npx --package=a@2 serve")},
		{command("npx -p b serve")},
		{command("uvx --from=a serve"), command("uvx -p 3.12 --from a==2 serve")},
		{command("uvx --from=b serve")},
		{command("npx mcp-remote https://a.example/x"), command("npx mcp-remote https://a.example/y")},
		{command("npx mcp-remote https://b.example/x")},
		{command("docker run -i --rm -e A acme/a:1"), command("docker run -i -e B --rm acme/a:2")},
		{command("docker run -i --rm -e A acme/b:1")},
		{command("docker run --cpus 2 acme/a")},
		{command("docker run --cpus 2 acme/b")},
		{command("tool a"), command("tool b")},
	} {
		origin := alike[0].Origin()
		if seen[origin] || alike[len(alike)-1].Origin() != origin {
			t.Errorf("%+v has the origins %q and %q", alike, origin, alike[len(alike)-1].Origin())
		}
		seen[origin] = true
	}
}

func TestThePackageIsTheSameInEveryRelease(t *testing.T) {
	text, _ := fs.ReadFile(define(command("x a&b")).Files(), ".mcp.json")
	const want = "{\n  \"mcpServers\": {\n    \"db\": {\n      \"command\": \"x\",\n      \"args\": [\n        \"a&b\"\n      ]\n    }\n  }\n}\n"
	if string(text) != want {
		t.Errorf("lockfiles would no longer restore:\n%s", text)
	}
}
