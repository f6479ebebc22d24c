package launch

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Variables that say where and who the user is would blank half of every log.
var harmlessVariables = []string{"HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "USER"}

// secretsOf takes every value that the user gave for a secret, unless it is known to be none.
// A server also inherits the environment and has variables of its own, so the secrets there count as well.
func secretsOf(server manifest.Server, l manifest.Launch, stored values.Values, settings []manifest.Setting) []string {
	secrets := redact.InEnvironment(append(os.Environ(), l.Env...))
	keys := LoginKeysOf(server)
	public := append([]string{keys.Issuer, keys.CallbackPort, keys.ClientMetadataURL}, harmlessVariables...)
	given := map[string]string{}
	maps.Copy(given, stored)
	maps.Copy(given, l.Used)
	for name, value := range given {
		setting, declared := manifest.FindSetting(settings, name)
		if slices.Contains(public, name) || declared && values.IsPlain(setting) {
			secrets = append(secrets, redact.InEnvironment([]string{name + "=" + value})...)
		} else {
			secrets = append(secrets, value)
		}
	}
	for name, value := range l.Headers {
		words := strings.Fields(value)
		if redact.SecretName(name) && len(words) > 0 {
			secrets = append(secrets, words[len(words)-1]) // without a scheme such as Bearer
		}
	}
	return secrets
}

// keysSent names the user's values that a remote server gets as credentials, in its URL or a header.
func keysSent(l manifest.Launch) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(l.Used)) {
		value := l.Used[name]
		sent := redact.SecretName(name) && strings.Contains(l.URL, value)
		for header, text := range l.Headers {
			sent = sent || strings.Contains(text, value) && (redact.SecretName(header) || redact.SecretName(name))
		}
		if sent {
			names = append(names, name)
		}
	}
	return names
}
