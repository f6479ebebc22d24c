package values

import (
	"strings"
	"testing"
)

func TestIsCredential(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://me:hunter2@proxy.acme.invalid")
	t.Setenv("PIP_INDEX_URL", "https://me:hunter2@pypi.acme.invalid/simple")
	t.Setenv("ANTHROPIC_BASE_URL", "https://models.acme.invalid")
	for _, name := range strings.Fields(`ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY GOOGLE_API_KEY AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID
		AWS_BEARER_TOKEN_BEDROCK AZURE_CLIENT_SECRET NPM_TOKEN npm_config__authToken CARGO_REGISTRY_TOKEN TF_TOKEN_acme HTTPS_PROXY PIP_INDEX_URL`) {
		if !IsCredential(name) {
			t.Errorf("%s would go to a remote server", name)
		}
	}
	for _, name := range strings.Fields("ACME_API_KEY GITHUB_PERSONAL_ACCESS_TOKEN AWS_REGION ANTHROPIC_BASE_URL CLAUDE_PROJECT_DIR") {
		if IsCredential(name) {
			t.Errorf("%s would be withheld", name)
		}
	}
}
