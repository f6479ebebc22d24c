package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/web"
)

// credential lives in memory alone, and never appears in an error.
type credential struct {
	user, password string
	scheme, token  string // in place of the two above, from a helper that gives a whole Authorization header
	description    []byte // git credential's own account of it, if it came from there
	tried          attempts
	approved       atomic.Bool
}

func (c *credential) authorization() string {
	if c.scheme != "" {
		return c.scheme + " " + c.token
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(c.user+":"+c.password))
}

func (c *credential) secret() string { return cmp.Or(c.token, c.password, c.user) }

// login finds the credential for one repository, after the server has asked for one.
type login struct {
	remoteURL      string        // as it was given, which includeIf goes by
	user           *url.Userinfo // from the URL, or from the user's own insteadOf rule
	userMayBeToken bool          // it is from a rule
	terminal       semaphore
	current        atomic.Pointer[credential]
}

// challenge is a server's demand for a login.
type challenge struct {
	url     *url.URL
	headers []string // its WWW-Authenticate values
}

// attempts records which sources of credentials one request has used up.
type attempts struct{ shared, configured, token, netrc, helper bool }

// next replaces the credential that was refused, or returns ErrAuth if there is no other.
func (l *login) next(ctx context.Context, asked challenge, refused *credential, tried *attempts) error {
	if err := l.terminal.acquire(ctx); err != nil {
		return err
	}
	defer l.terminal.release()
	if other := l.current.Load(); other != nil && other != refused && !tried.shared {
		tried.shared = true
		return nil // Another request has logged in meanwhile.
	}
	l.reject(ctx, refused)
	found := l.find(ctx, asked, tried)
	l.current.Store(found)
	switch {
	case found != nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case refused != nil:
		return transfer.Errorf(ErrAuth, "%s refused the login; %s", asked.url.Host, loginHint(asked.url))
	default:
		return transfer.Errorf(ErrAuth, "%s asks for a login, so the repository is private or does not exist; check the address, then %s",
			asked.url.Host, loginHint(asked.url))
	}
}

// another is next for a credential that is valid but does not open u, so the helpers keep it.
func (l *login) another(ctx context.Context, u *url.URL, used *credential, tried *attempts) bool {
	l.current.CompareAndSwap(used, nil)
	return l.next(ctx, challenge{url: u}, nil, tried) == nil
}

func loginHint(u *url.URL) string {
	const hint = "store a login with a git credential helper, or use an SSH URL"
	if isGitHub(u) {
		return "set GH_TOKEN, " + hint
	}
	return hint
}

func isGitHub(u *url.URL) bool { return web.Origin(u) == "https://"+GitHubHost+":443" }

// githubToken returns the token in the environment, if u is where it may go.
func githubToken(u *url.URL) string {
	if !isGitHub(u) {
		return ""
	}
	return strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")))
}

// find returns a credential from the first source that has not been tried, or nil.
func (l *login) find(ctx context.Context, asked challenge, tried *attempts) (found *credential) {
	password, hasPassword := l.user.Password()
	if !tried.configured && (hasPassword || l.userMayBeToken) {
		tried.configured = true
		found = &credential{user: l.user.Username(), password: password}
	}
	if token := githubToken(asked.url); found == nil && !tried.token && token != "" {
		tried.token = true
		found = &credential{user: "x-access-token", password: token}
	}
	if found == nil && !tried.netrc {
		tried.netrc = true
		found = netrcLogin(asked.url.Hostname(), l.user.Username())
	}
	if found == nil && !tried.helper {
		tried.helper = true
		found = l.fill(ctx, asked)
	}
	if found != nil {
		found.tried = *tried
	}
	return found
}

// fill asks the user's helpers, and then the user. An older git passes over the lines that it does not know.
func (l *login) fill(ctx context.Context, asked challenge) *credential {
	u := *asked.url
	if l.user != nil {
		u.User = url.User(l.user.Username())
	}
	where := fmt.Appendf(nil, "url=%s\n", &u)
	question := fmt.Appendf(nil, "%scapability[]=authtype\n", where)
	for _, header := range asked.headers {
		question = fmt.Appendf(question, "wwwauth[]=%s\n", header)
	}
	answer, err := l.gitCredential(ctx, "fill", question)
	if err != nil {
		return nil
	}
	// The answer leaves the path out, and without it the outcome would not reach a helper that is set for one.
	found := &credential{description: append(where, answer...)}
	for line := range strings.Lines(string(answer)) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); key {
		case "username":
			found.user = value
		case "password":
			found.password = value
		case "authtype":
			found.scheme = value
		case "credential":
			found.token = value
		}
	}
	return found
}

// approve tells the user's helpers, once, that their credential worked.
func (l *login) approve(ctx context.Context, c *credential) {
	if c == nil || c.description == nil || transfer.InBackground(ctx) {
		return
	}
	alreadyTold := c.approved.Swap(true)
	if !alreadyTold {
		_, _ = l.gitCredential(ctx, "approve", c.description)
	}
}

// reject tells the user's helpers that their credential was refused.
func (l *login) reject(ctx context.Context, c *credential) {
	if c != nil && c.description != nil {
		_, _ = l.gitCredential(ctx, "reject", c.description)
	}
}

func (l *login) gitCredential(ctx context.Context, action string, input []byte) ([]byte, error) {
	// A helper may open a window, or unlock a keychain.
	if transfer.InBackground(ctx) || !hasGit() {
		return nil, ErrAuth
	}
	cmd := gitCommand(ctx, l.remoteURL, "credential", action)
	cmd.Stdin = bytes.NewReader(input)
	if mayPrompt(ctx) {
		cmd.Stderr = os.Stderr // Helpers print a device code or a link there.
	}
	answer, err := cmd.Output()
	awaitInterrupt(ctx, cmd)
	return answer, err
}
