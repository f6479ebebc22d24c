package values

import (
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestWhichVariablesAreGuarded(t *testing.T) {
	server := manifest.Server{URL: "https://mcp.acme.invalid"}
	t.Setenv("HTTPS_PROXY", "http://me:hunter2@proxy.acme.invalid")
	t.Setenv("PIP_INDEX_URL", "https://me:hunter2@pypi.acme.invalid/simple")
	t.Setenv("ANTHROPIC_BASE_URL", "https://models.acme.invalid")
	for _, name := range strings.Fields(`ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY GOOGLE_API_KEY AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID
		AWS_BEARER_TOKEN_BEDROCK AZURE_CLIENT_SECRET NPM_TOKEN npm_config__authToken CARGO_REGISTRY_TOKEN TF_TOKEN_acme HTTPS_PROXY PIP_INDEX_URL
		GITHUB_TOKEN GH_TOKEN GH_ENTERPRISE_TOKEN GITHUB_PAT GITLAB_TOKEN CI_JOB_TOKEN GITEA_TOKEN`) {
		if !Guarded(server, name) {
			t.Errorf("%s would go to a remote server", name)
		}
	}
	for _, name := range strings.Fields("ACME_API_KEY GITHUB_REPOSITORY AWS_REGION ANTHROPIC_BASE_URL CLAUDE_PROJECT_DIR") {
		if Guarded(server, name) {
			t.Errorf("%s would be withheld", name)
		}
	}
}

func TestAForgesTokenGoesOnlyToThatForge(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "hunter2")
	for address, want := range map[string]bool{
		"https://api.githubcopilot.com/mcp/":             true,
		"https://API.GitHub.com/${TOOLS}":                true,
		"https://gitlab.com/api/v4/mcp":                  false,
		"https://notgithub.com":                          false,
		"https://github.com.acme.invalid":                false,
		"https://github.com@acme.invalid":                false,
		"https://${HOST:-acme.invalid/}.github.com":      false,
		"https://api.github.com${REST:-.acme.invalid}/x": false,
		"": false,
	} {
		server := manifest.Server{Transport: manifest.TransportHTTP, URL: address}
		if _, got := (Values{}).Lookup(server)("GITHUB_TOKEN"); got != want {
			t.Errorf("%q gets the token: %v", address, got)
		}
	}
}
