package tui

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/serve"
)

// A world is an empty store, stand-ins for two agents' CLIs, and the
// marketplace acme/agent-plugins on a git server that stands in for GitHub.
type world struct {
	*plugins.Manager
	t      testing.TB
	server *fetchtest.Server
	repo   *fetchtest.Repo
	bin    string
}

const acme = "acme/agent-plugins"

func newWorld(t testing.TB, o fetchtest.Options) *world {
	t.Helper()
	w := &world{t: t, server: fetchtest.New(t, o), bin: t.TempDir()}
	w.server.Setenv(t)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", w.bin+":/usr/bin:/bin")
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "TMUX", "TRACKER_TOKEN"} {
		t.Setenv(variable, "")
	}
	for _, agent := range []string{"claude", "codex", "copilot"} {
		w.setCLI(agent, "")
	}
	// The launcher that agents get is a copy of this, so it is kept small.
	self, err := os.Executable()
	w.must(err)
	w.setCLI("plugrack", fmt.Sprintf("exec %q \"$@\"", self))
	w.open(filepath.Join(t.TempDir(), "store"), "")
	w.repo = w.server.Repo(t, acme)
	w.repo.Commit(catalogFiles())
	return w
}

// open gives the world a Manager on the store at home, for a user who works in folder.
func (w *world) open(home, folder string) {
	m, err := plugins.Open(plugins.Options{Home: home, Folder: folder, Executable: filepath.Join(w.bin, "plugrack")})
	w.must(err)
	w.t.Cleanup(func() { _ = m.Close() })
	w.Manager = m
}

// stocked is a world with the marketplace added, and these plugins installed but not loaded.
func stocked(t testing.TB, names ...string) *world {
	t.Helper()
	w := newWorld(t, fetchtest.Options{})
	w.add()
	w.install(install.ApplyOptions{}, names...)
	return w
}

func (w *world) add() {
	w.t.Helper()
	_, err := w.Catalog.Add(w.t.Context(), acme, catalog.Options{})
	w.must(err)
}

func (w *world) install(o install.ApplyOptions, targets ...string) {
	w.t.Helper()
	plan, err := w.Install.PlanInstall(w.t.Context(), targets, install.Options{})
	w.must(err)
	w.must(plan.Err())
	_, err = plan.Apply(w.t.Context(), o)
	w.must(err)
}

// folder writes a plugin with this .mcp.json, and returns its path.
func (w *world) folder(name, servers string) string {
	dir := filepath.Join(w.t.TempDir(), name)
	w.must(os.MkdirAll(filepath.Join(dir, ".claude-plugin"), 0o755))
	w.must(os.WriteFile(filepath.Join(dir, ".claude-plugin/plugin.json"), fmt.Appendf(nil, `{"name": %q}`, name), 0o644))
	w.must(os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(servers), 0o644))
	return dir
}

func (w *world) setCLI(name, script string) {
	w.must(os.WriteFile(filepath.Join(w.bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func (w *world) report(name string) plugins.Report {
	w.t.Helper()
	reports, err := w.Reports.List(name)
	w.must(err)
	return reports[0]
}

// call starts a tool call that needs approval, and returns where its outcome arrives.
func (w *world) call(plugin, text string) <-chan string {
	arguments, err := json.Marshal(map[string]string{"text": text})
	w.must(err)
	outcome := make(chan string, 1)
	done := make(chan struct{})
	ctx, cancel := context.WithCancel(w.t.Context())
	go func() {
		defer close(done)
		result, err := w.Servers.Call(ctx, serve.CallRequest{Plugin: plugin, Tool: "add_note", Arguments: arguments})
		outcome <- fmt.Sprint(result.Text(), err)
	}()
	w.t.Cleanup(func() {
		cancel()
		<-done
	})
	return outcome
}

// agentCalls has Codex start a server through the gateway, and call a tool that needs approval.
func (w *world) agentCalls(plugin, server string) {
	in, agent := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = w.Servers.RunGateway(w.t.Context(), plugin, server, in, io.Discard, serve.GatewayOptions{})
	}()
	w.t.Cleanup(func() {
		_ = agent.Close()
		<-done
	})
	_, err := io.WriteString(agent, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"codex-mcp-client","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"add_note","arguments":{"text":"Invoices are rounded per line."}}}
`)
	w.must(err)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

const workingServer = `{"command": "plugrack", "args": ["example-server"]}`

var offered = []struct {
	name, version, category, about string
	skills                         []string
	server, definition             string
}{
	{"code-review", "1.4.0", "development", "Review a diff for bugs, tests and style.", []string{"review-diff", "review-tests", "suggest-fix"}, "", ""},
	{"design-kit", "0.8.0", "design", "Turn design tokens into components.", []string{"tokens"}, "", ""},
	{"docs-search", "0.3.1", "research", "Search the team's documents, and keep notes on them.", []string{"cite-sources"}, "docs", workingServer},
	{"empty-shell", "0.1.0", "design", "A manifest and nothing more.", nil, "", ""},
	{"honyaku", "1.0.0", "writing", "日本語と英語の翻訳を手伝います。\x1b[31mRed\x1b[0m\x1b]0;title\a and \u202ebidi.", []string{"translate"}, "", ""},
	{"pg-tools", "0.9.2", "database", "Explain slow PostgreSQL queries, and write migrations.", []string{"explain-plan", "schema-diff", "write-migration"},
		"postgres", `{"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/server.sh"]}`},
	{"release-notes", "1.0.0", "writing", "Draft release notes from merged changes.", []string{"draft-notes"}, "", ""},
	{"terraform", "3.2.0", "deployment", "Plan, review and explain infrastructure changes.", []string{"plan-review", "write-module"}, "registry", workingServer},
	{"tracker", "2.1.0", "productivity", "Read and file issues in the team's tracker.", []string{"file-issue", "triage"},
		"tracker-api", `{"command": "plugrack", "args": ["example-server"], "env": {"TOKEN": "${TRACKER_TOKEN}"}}`},
}

func catalogFiles() fetchtest.Files {
	files := fetchtest.Files{
		"plugins/pg-tools/server.sh": `[ "$DATABASE_URL" ] && exec plugrack example-server
echo "error: DATABASE_URL is not set" >&2; exit 1`,
	}
	var entries []string
	for _, p := range offered {
		about, _ := json.Marshal(p.about)
		dir := "plugins/" + p.name
		entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "./%s", "category": %q, "description": %s}`, p.name, dir, p.category, about))
		files[dir+"/.claude-plugin/plugin.json"] = fmt.Sprintf(`{"name": %q, "version": %q, "description": %s, "license": "MIT"}`, p.name, p.version, about)
		for _, skill := range p.skills {
			files[dir+"/skills/"+skill+"/SKILL.md"] = skillFile(skill, "Read the change first.")
		}
		if p.server != "" {
			files[dir+"/.mcp.json"] = fmt.Sprintf(`{"mcpServers": {%q: %s}}`, p.server, p.definition)
		}
	}
	files[".claude-plugin/marketplace.json"] = `{"name": "acme", "plugins": [` + strings.Join(entries, ",") + `]}`
	return files
}

func skillFile(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Use it to %s.\n---\n%s\n", name, strings.ReplaceAll(name, "-", " "), body)
}

// releaseCodeReview publishes version 1.5.0, which brings a server.
func (w *world) releaseCodeReview() {
	w.repo.Change(fetchtest.Files{
		"plugins/code-review/.claude-plugin/plugin.json":  `{"name": "code-review", "version": "1.5.0", "license": "MIT"}`,
		"plugins/code-review/skills/review-diff/SKILL.md": skillFile("review-diff", "Run the linter first."),
		"plugins/code-review/.mcp.json":                   `{"mcpServers": {"lint": {"command": "plugrack", "args": ["example-server"], "env": {"T": "${LINT_TOKEN:-none}"}}}}`,
	})
	// The fixture's commits have no message, and this one's shows in the review.
	commit := strings.TrimSpace(w.repo.Git("cat-file", "commit", "main")) + "\n\nRun the linter before a review\n"
	w.repo.Git("update-ref", "refs/heads/main", w.repo.Pipe(strings.NewReader(commit), "hash-object", "-t", "commit", "-w", "--stdin"))
}
