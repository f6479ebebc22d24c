package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func wantNoSecret(t *testing.T, shown string) {
	t.Helper()
	if strings.Contains(shown, "hunter") {
		t.Errorf("a secret shows in %s", shown)
	}
}

func TestShellCredentialsReachARemoteServerOnlyThroughSet(t *testing.T) {
	t.Parallel()
	server := mcptest.Serve(t, mcptest.Sessions)
	u := harness.NewUser(t)
	u.Setenv("ANTHROPIC_API_KEY=hunter1", "AWS_SECRET_ACCESS_KEY=hunter2", "NPM_TOKEN=hunter3", "OPENAI_API_KEY=hunter4", "ACME_KEY=for-acme")
	installMCP(u, fmt.Sprintf(`{"mcpServers": {
		"header":   {"type": "http", "url": %[1]q, "headers": {"X-Api-Key": "${ANTHROPIC_API_KEY}"}},
		"url":      {"type": "http", "url": "%[1]s?k=${AWS_SECRET_ACCESS_KEY}"},
		"bearer":   {"type": "http", "url": %[1]q, "bearer_token_env_var": "NPM_TOKEN"},
		"optional": {"type": "http", "url": %[1]q, "headers": {"X-Model": "${OPENAI_API_KEY:-}", "X-Acme": "${ACME_KEY}"}}
	}}`, server.URL))
	sent := func() string {
		var all strings.Builder
		for _, r := range server.Requests() {
			fmt.Fprintln(&all, r.URL, r.Header)
		}
		return all.String()
	}

	status := u.Run("status")
	harness.Contains(t, status.Stdout+u.OK("logs"), "plugrack set pg ANTHROPIC_API_KEY", "plugrack set pg AWS_SECRET_ACCESS_KEY",
		"plugrack set pg NPM_TOKEN", "plugrack set pg OPENAI_API_KEY")
	harness.Contains(t, sent(), "for-acme")
	wantNoSecret(t, sent())

	for _, key := range []string{"ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY", "NPM_TOKEN"} {
		u.Pipe("given-"+key, "set", "pg", key)
	}
	u.OK("status")
	harness.Contains(t, sent(), "given-ANTHROPIC_API_KEY", "given-AWS_SECRET_ACCESS_KEY", "Bearer given-NPM_TOKEN")
	wantNoSecret(t, sent())
}

func TestLocalProgramInheritsCredentials(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Setenv("ANTHROPIC_API_KEY=hunter1")
	installMCP(u, mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good}))
	harness.Contains(t, u.OK("call", "pg", "inspect", "--args", `{"name":"ANTHROPIC_API_KEY"}`), "hunter1")
}

func TestServerThatPrintsItsEnvironmentLeaksNothing(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.Setenv("DATABASE_URL=postgres://app:hunter1@db/shop", "GITHUB_PAT=hunter2", "DB_PASS=hunter3")
	installMCP(u, `{"db": {"command": "sh", "args": ["-c", "{ env; echo fatal: $DATABASE_URL $GITHUB_PAT $DB_PASS; } >&2; exit 1"]}}`)
	shown := u.Run("status").String() + u.OK("list", "--json") + u.OK("logs")
	harness.Contains(t, shown, "fatal: postgres://app:[redacted]@db/shop [redacted] [redacted]")
	wantNoSecret(t, shown)
}

func TestNoCommandEchoesATypedSecret(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	commands := [][]string{{}, {"install"}, {"install", "--json"}, {"info"}, {"marketplace", "add"}, {"remove"}, {"restore"}, {"search"}}
	for _, typed := range []string{"https://dev:hunter2@127.0.0.1:1/r.git", `https://dev:a "hunter2@127.0.0.1:1/r.git`, "https://127.0.0.1:1/a.json?token=hunter2", "dev:hunter2@127.0.0.1:r.git"} {
		for _, command := range commands {
			r := u.Run(append(slices.Clip(command), typed)...)
			wantNoSecret(t, r.Stdout+r.Stderr)
		}
	}
	wantNoSecret(t, u.OK("logs"))
}

func TestExpiredHeaderTokenAsksForSet(t *testing.T) {
	t.Parallel()
	server := mcptest.Serve(t, mcptest.Sessions, mcptest.Intercept(func(w http.ResponseWriter, r *http.Request, _ string) bool {
		expired := r.Header.Get("Authorization") != "Bearer fresh"
		if expired {
			http.Error(w, "the token hunter2 has expired", http.StatusUnauthorized)
		}
		return expired
	}))
	u := harness.NewUser(t)
	u.Setenv("ACME_TOKEN=hunter2")
	installMCP(u, fmt.Sprintf(`{"api": {"type": "http", "url": %q, "headers": {"Authorization": "Bearer ${ACME_TOKEN}"}}}`, server.URL))
	for _, shown := range []string{u.Run("status").Stdout, u.Run("call", "pg", "echo").Stderr} {
		harness.Contains(t, strings.Join(strings.Fields(shown), " "), "[redacted] has expired", "plugrack set pg ACME_TOKEN")
		wantNoSecret(t, shown)
	}
	u.Pipe("fresh", "set", "pg", "ACME_TOKEN")
	u.OK("status")
}
