package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestSecretName(t *testing.T) {
	for _, name := range strings.Fields("GITHUB_PAT DB_PASS PGPASSWORD MYSQL_PWD apiKey x-api-key SECRET_KEY_BASE GITHUB_TOKEN_2 SENTRY_DSN npm_config__auth client_secret Authorization") {
		if !SecretName(name) {
			t.Errorf("%s is a secret's name", name)
		}
	}
	for _, name := range strings.Fields("PATH PWD OLDPWD HOME SSH_AUTH_SOCK GIT_AUTHOR_NAME GIT_ASKPASS TOKEN_FILE MAX_TOKENS client_id KEYBOARD compat _") {
		if SecretName(name) {
			t.Errorf("%s is no secret's name", name)
		}
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"clone https://dev:hunter2@host/r.git: no":       "clone https://dev:[redacted]@host/r.git: no",
		"postgres://app:p@ss@db:5432/x":                  "postgres://app:[redacted]@db:5432/x",
		"postgres://app:p/ss@db/x":                       "postgres://app:[redacted]@db/x",
		"redis://:hunter2@db":                            "redis://:[redacted]@db",
		"https://ghp_0123456789abcdefghij@host/r":        "https://[redacted]@host/r",
		"https://host/a?x=1&api_key=hunter2&sig=abc: no": "https://host/a?x=1&api_key=[redacted]&sig=[redacted]: no",
		"https://host/s/a1b2c3d4e5f6g7h8i9j0k1/mcp: no":  "https://host/s/[redacted]/mcp: no",
		"https://mcp.host/a1b2c3d4e5f6g7h8i9j0k1.":       "https://mcp.host/[redacted].",
		"URL=https://host/a?token=hunter2":               "URL=https://host/a?token=[redacted]",
		`DB_PASS="a b" --env=GITHUB_PAT=x`:               "DB_PASS=[redacted] --env=GITHUB_PAT=[redacted]",
		`{"Authorization": "Bearer hunter2"}`:            `{"Authorization": "Bearer [redacted]"}`,
	} {
		if got := Text(text); got != want || Text(got) != got {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"ssh://git@host/r.git", "https://org@host/r", "http://localhost:8080/@scope/pkg", "https://host/r.git@v1", "npm:@acme/x",
		"TOKEN=${TOKEN}", "Authorization: Bearer ${TOKEN}", "postgres://u:${PASS}@db", "exit code=1", "token: expired",
		"https://host/a/r/tree/0a1b2c3d4e5f60718293a4b5c6d7e8f901a2b3c4/mcp", "https://gist.host/a1b2c3d4e5f6a7b8c9d0e1 has no .mcp.json",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q, want no change", text, got)
		}
	}
}

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://dev:hunter2@host/r.git@v1":       "https://host/r.git@v1",
		"https://dev:hun ter/2@host/r.git":        "https://host/r.git",
		"https://ghp_0123456789abcdefghij@host/r": "https://host/r",
		"https://org@host/r":                      "https://org@host/r",
		"dev:hunter2@host:r.git":                  "dev@host:r.git",
		"npm:acme@1.0":                            "npm:acme@1.0",
		"ssh://git@host/r":                        "ssh://git@host/r",
		"https://host/a.json?key=hunter2":         "https://host/a.json?key=[redacted]",
	} {
		if got := URL(address); got != want {
			t.Errorf("URL(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestEnvironmentSecretsAreBlankedWhereverTheyShow(t *testing.T) {
	secrets := New(InEnvironment([]string{"DATABASE_URL=postgres://app:hunter%402@db/x", "GITHUB_PAT=pat-value", "USE_TOKEN=true", "HOME=/home/me"})...)
	got := secrets.Text("hunter@2 hunter%402 pat-value true /home/me")
	if want := "[redacted] [redacted] [redacted] true /home/me"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorKeepsItsCause(t *testing.T) {
	err := New().Error(fmt.Errorf("https://a:hunter2@host: %w", fs.ErrNotExist))
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestNoFormOfASecretShows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("XYZ/+&@:#? \"\\é\n")
	for range 500 {
		secret := "XYZX"
		for range random.IntN(20) {
			secret += string(letters[random.IntN(len(letters))])
		}
		secret += "XYZX"
		address := url.URL{Scheme: "https", User: url.UserPassword("me", secret), Host: "host"}
		known := New(secret).Text(fmt.Sprintf("%s %q %s", secret, secret, url.QueryEscape(secret)))
		shown := known + Text("at "+address.String()) + URL("https://me:"+secret+"@host/r")
		if strings.ContainsAny(shown, "XYZ") {
			t.Fatalf("%q shows in %q", secret, shown)
		}
	}
}

func BenchmarkTextOfAMegabyte(b *testing.B) {
	for name, piece := range map[string]string{"log": "level=info url=https://me@host/a ", "assignments": "a=", "secrets": "key=\"", "URLs": "a://b:c/"} {
		text := strings.Repeat(piece, 1<<20/len(piece)) + " @"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Text(text)
			}
		})
	}
}
