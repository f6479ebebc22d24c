package redact

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

var (
	// secretEndings also count inside a word, as in PGPASSWORD and APIKEY.
	secretEndings = []string{"token", "secret", "password", "passwd", "passphrase", "key", "credential", "credentials"}
	// secretLastWords mean something else elsewhere in a name, as in AUTH_MODE.
	secretLastWords = []string{"pat", "pass", "pw", "pwd", "auth", "authorization", "bearer", "cookie", "creds", "jwt", "dsn", "webhook", "secrets", "keys"}
	// plainLastWords say something about a secret, as in TOKEN_FILE.
	plainLastWords = []string{
		"id", "name", "type", "file", "path", "dir", "url", "uri", "endpoint", "header", "prefix", "var",
		"limit", "count", "size", "length", "budget", "ttl", "timeout", "mode", "enabled", "helper", "store",
	}
)

// SecretName reports whether a variable, setting, flag or header of this name usually holds a secret.
func SecretName(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" {
		return false
	}
	last := words[len(words)-1]
	if slices.Contains(plainLastWords, last) {
		return false
	}
	return slices.Contains(secretLastWords, last) || slices.ContainsFunc(words, hasSecretEnding)
}

func hasSecretEnding(word string) bool {
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// wordsOf splits SNAKE_CASE, kebab-case and camelCase into lower-case words, without digits.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func secretParameter(name string) bool {
	return SecretName(name) || slices.Contains([]string{"code", "sig", "signature", "x-amz-signature"}, strings.ToLower(name))
}

// SecretInQuery returns the name of a query parameter of address that seems to hold a credential, or "".
func SecretInQuery(address string) string {
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // what it cannot read, a server cannot either
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if secretParameter(name) {
			return name
		}
	}
	return ""
}
