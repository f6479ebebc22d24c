package launch

import (
	"maps"
	"net/url"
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
// A server also inherits the environment, so what looks like a secret there counts as well.
func secretsOf(l manifest.Launch, stored values.Values, settings []manifest.Setting) []string {
	var secrets []string
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); redact.SecretName(name) {
			secrets = append(secrets, value)
		}
	}
	given := map[string]string{}
	maps.Copy(given, stored)
	maps.Copy(given, l.Used)
	for name, value := range given {
		setting, declared := manifest.FindSetting(settings, name)
		if slices.Contains(harmlessVariables, name) || declared && !setting.Sensitive && !redact.SecretName(name) {
			continue
		}
		secrets = append(secrets, value)
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password)
		}
	}
	return secrets
}
