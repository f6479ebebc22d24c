package report

import (
	"strings"
	"testing"
)

func TestFloatingPackages(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y lint-mcp@latest --port 1":              "lint-mcp@latest",
		"npx @acme/lint":                               "@acme/lint",
		"npx @acme/lint@^1.2.3":                        "@acme/lint@^1.2.3",
		"npx lint@1":                                   "lint@1",
		"npx -y @acme/lint@1.2.3":                      "",
		"npx --package=lint@1.2.3 lint":                "",
		"npx -p lint@next lint":                        "lint@next",
		"npx --no-install lint":                        "",
		"npx '${CLAUDE_PLUGIN_ROOT}/server'":           "",
		`sh -c "cd x; /usr/bin/npx a && pnpm dlx b"`:   "a b",
		"uvx --python 3.12 notes":                      "notes",
		"uvx notes==1.0":                               "",
		"uvx --from git+https://example.com/n.git run": "git+https://example.com/n.git",
		"docker run -i --rm -e TOKEN acme/mcp":         "acme/mcp",
		"docker run -i acme/mcp:1.4.0":                 "",
		"node server.js":                               "",
		"docker":                                       "",
	} {
		if got := strings.Join(floatingPackages(line), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
