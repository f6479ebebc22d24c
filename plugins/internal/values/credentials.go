package values

import (
	"net/url"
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

// A service has credentials that a shell may hold.
type service struct {
	prefixes string
	// domains are the service's own, which may have its credentials. A forge's plugin is set up through the shell.
	domains []string
}

var services = []service{
	{prefixes: modelPrefixes},
	{prefixes: cloudPrefixes},
	{prefixes: registryPrefixes},
	{prefixes: proxyPrefixes},
	{prefixes: "GITHUB_ GH_", domains: []string{"github.com", "githubcopilot.com"}},
	{prefixes: "GITLAB_ GL_ GLAB_ CI_JOB_ CI_DEPLOY_", domains: []string{"gitlab.com"}},
	{prefixes: "BITBUCKET_", domains: []string{"bitbucket.org", "atlassian.com"}},
	{prefixes: "GITEA_ FORGEJO_"},
}

// runs is false of an address with a placeholder for its host, which could become any.
func (s service) runs(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" {
		return false
	}
	host := "." + strings.ToLower(u.Hostname())
	return slices.ContainsFunc(s.domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

// Guarded reports whether a remote server must not get a variable from the environment: a credential for a model,
// a cloud, a package registry or a proxy, or a forge's unless the server is that forge's own.
func Guarded(server manifest.Server, name string) bool {
	upper := strings.ToUpper(name)
	for _, s := range services {
		if slices.ContainsFunc(strings.Fields(s.prefixes), func(prefix string) bool { return strings.HasPrefix(upper, prefix) }) {
			return isCredential(name) && !s.runs(server.URL)
		}
	}
	return false
}

// isCredential tells a service's credentials from its settings. A URL is one only while it holds a password.
func isCredential(name string) bool {
	upper := strings.ToUpper(name)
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
		return !Guarded(server, name)
	}
}

// Withheld lists the credentials that a remote server reads, and that only the environment has.
func (v Values) Withheld(server manifest.Server) []string {
	var names []string
	for _, variable := range server.Variables() {
		name := variable.Name
		if v[name] == "" && os.Getenv(name) != "" && Guarded(server, name) && !inherits(server, name) {
			names = append(names, name)
		}
	}
	return names
}
