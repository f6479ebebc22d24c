package values

import (
	"os"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A shell holds these services' credentials for other programs. A plugin
// could name one in a header, and have it sent to a host of its own choice.
const (
	modelPrefixes = "ANTHROPIC_ CLAUDE_ OPENAI_ CODEX_ COPILOT_ GEMINI_ VERTEX_ BEDROCK_ OPENROUTER_ OPENCODE_ MISTRAL_ GROQ_ XAI_ " +
		"DEEPSEEK_ COHERE_ TOGETHER_ FIREWORKS_ PERPLEXITY_ CEREBRAS_ DASHSCOPE_ QWEN_ MOONSHOT_ OLLAMA_ LITELLM_ REPLICATE_ HF_ HUGGINGFACE_ HUGGING_FACE_"
	cloudPrefixes = "AWS_ AZURE_ ARM_ GOOGLE_API_ GOOGLE_APPLICATION_ GOOGLE_CLOUD_ GOOGLE_CREDENTIALS GOOGLE_GENERATIVE_ GOOGLE_OAUTH_ GCP_ GCLOUD_ CLOUDSDK_ " +
		"CLOUDFLARE_ CF_API_ DIGITALOCEAN_ HCLOUD_ LINODE_ OCI_ IBMCLOUD_ ALIBABA_CLOUD_ ALICLOUD_ VAULT_ TF_TOKEN_ ACTIONS_"
	registryPrefixes = "NPM_ NODE_AUTH_ YARN_ BUN_ PYPI_ TWINE_ PIP_ UV_ POETRY_ HATCH_ FLIT_ ANACONDA_ CONDA_ CARGO_ GEM_ RUBYGEMS_ BUNDLE_ NUGET_ " +
		"MAVEN_ GRADLE_ ORG_GRADLE_ SONATYPE_ COMPOSER_ HEX_ GOPROXY DOCKER_ DOCKERHUB_ CI_REGISTRY_ ARTIFACTORY_ JFROG_ CODEARTIFACT_ HOMEBREW_"
	proxyPrefixes = "HTTP_PROXY HTTPS_PROXY ALL_PROXY"
)

// credentialParts mark those services' credentials whose names are not a secret's usual ones.
var credentialParts = []string{"ACCESS_KEY_ID", "CUSTOM_HEADERS", "AUTH_CONFIG", "AUTH_IDENT", "CONNECTION_STRING", "SERVICE_ACCOUNT"}

// IsCredential reports whether a variable is a credential for a model, a cloud, a package registry or a proxy.
// A URL among their settings is one only while it holds a password.
func IsCredential(name string) bool {
	upper := strings.ToUpper(name)
	prefixes := strings.Fields(modelPrefixes + " " + cloudPrefixes + " " + registryPrefixes + " " + proxyPrefixes)
	if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(upper, prefix) }) {
		return false
	}
	value := os.Getenv(name)
	return redact.SecretName(name) || redact.URL(value) != value ||
		slices.ContainsFunc(credentialParts, func(part string) bool { return strings.Contains(upper, part) })
}

// inherits reports whether server may have the environment's value of a variable.
func inherits(server manifest.Server, name string) bool {
	switch {
	case server.Transport == manifest.TransportStdio:
		return true
	case server.BuiltIn():
		return false // its keys, such as "token" and "url", would match a variable only by chance
	default:
		return !IsCredential(name)
	}
}

// Withheld lists the credentials that a remote server reads, and that only the environment has.
func (v Values) Withheld(server manifest.Server) []string {
	var names []string
	for _, variable := range server.Variables() {
		name := variable.Name
		if v[name] == "" && os.Getenv(name) != "" && IsCredential(name) && !inherits(server, name) {
			names = append(names, name)
		}
	}
	return names
}
