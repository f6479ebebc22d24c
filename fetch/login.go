package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
)

// credential lives in memory alone, and never appears in an error.
type credential struct {
	user, password string
	described      []byte // git credential's own account of it, if it came from there
	approved       atomic.Bool
}

// login finds the credential for one repository or proxy, after it has asked for one.
type login struct {
	remote  string        // the URL as it was given, which includeIf goes by
	user    *url.Userinfo // from the user's own insteadOf rule
	turn    turn
	current atomic.Pointer[credential]
}

// attempts records which sources of credentials one request has used up.
type attempts struct{ shared, configured, token, netrc, helper bool }

// next replaces the credential that u refused, or returns ErrAuth if there is no other.
func (l *login) next(ctx context.Context, u *url.URL, refused *credential, tried *attempts) error {
	if err := l.turn.take(ctx); err != nil {
		return err
	}
	defer l.turn.give()
	if other := l.current.Load(); other != nil && other != refused && !tried.shared {
		tried.shared = true
		return nil // Another request has logged in meanwhile.
	}
	if refused != nil && refused.described != nil {
		_, _ = l.gitCredential(ctx, "reject", refused.described)
	}
	found := l.find(ctx, u, tried)
	l.current.Store(found)
	switch {
	case found != nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	cure := "store a login with a git credential helper, or use an SSH URL"
	if isGitHub(u) {
		cure = "set GH_TOKEN, " + cure
	}
	if refused != nil {
		return because(ErrAuth, "%s refused the login; %s", u.Host, cure)
	}
	return because(ErrAuth, "%s asks for a login, so the repository is private or does not exist; check the address, then %s", u.Host, cure)
}

// another is next for a credential that is valid but does not open u, so the helpers keep it.
func (l *login) another(ctx context.Context, u *url.URL, used *credential, tried *attempts) bool {
	l.current.CompareAndSwap(used, nil)
	return l.next(ctx, u, nil, tried) == nil
}

func isGitHub(u *url.URL) bool { return WebOrigin(u) == "https://"+githubHost+":443" }

func (l *login) find(ctx context.Context, u *url.URL, tried *attempts) *credential {
	if l.user != nil && !tried.configured {
		tried.configured = true
		password, _ := l.user.Password() // A token may stand alone, as the user.
		return &credential{user: l.user.Username(), password: password}
	}
	if token := cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")); token != "" && isGitHub(u) && !tried.token {
		tried.token = true
		return &credential{user: "x-access-token", password: strings.TrimSpace(token)}
	}
	if !tried.netrc {
		tried.netrc = true
		if found := netrcLogin(u.Hostname(), l.user.Username()); found != nil {
			return found
		}
	}
	if tried.helper {
		return nil
	}
	tried.helper = true
	return l.fill(ctx, *u)
}

// fill asks the user's helpers, and then the user.
func (l *login) fill(ctx context.Context, u url.URL) *credential {
	if l.user != nil {
		u.User = url.User(l.user.Username())
	}
	asked := fmt.Appendf(nil, "url=%s\n", &u)
	described, err := l.gitCredential(ctx, "fill", asked)
	if err != nil {
		return nil
	}
	// The answer leaves the path out, and without it the outcome would not reach a helper that is set for one.
	found := &credential{described: append(asked, described...)}
	for line := range strings.Lines(string(described)) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); key {
		case "username":
			found.user = value
		case "password":
			found.password = value
		}
	}
	return found
}

// approve tells the user's helpers, once, that their credential worked.
func (l *login) approve(ctx context.Context, c *credential) {
	if c != nil && c.described != nil && budgetOf(ctx) == nil && !c.approved.Swap(true) {
		_, _ = l.gitCredential(ctx, "approve", c.described)
	}
}

func (l *login) gitCredential(ctx context.Context, action string, input []byte) ([]byte, error) {
	if budgetOf(ctx) != nil {
		return nil, ErrAuth // A helper may open a window, or unlock a keychain.
	}
	cmd := command(ctx, mayPrompt(ctx), "git", "-c", "remote.origin.url="+l.remote, "credential", action)
	cmd.Stdin = bytes.NewReader(input)
	if mayPrompt(ctx) {
		cmd.Stderr = os.Stderr // Helpers print a device code or a link there.
	}
	return cmd.Output()
}
