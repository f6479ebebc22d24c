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
	isToken        bool   // it came from the environment
	approved       atomic.Bool
}

// login finds the credential for one repository, after its server has asked for one.
type login struct {
	url     *url.URL
	user    *url.Userinfo // from the user's own insteadOf rule
	turn    turn
	current atomic.Pointer[credential]
}

// attempts records which sources of credentials one request has used up.
type attempts struct{ shared, configured, token, helper bool }

func newLogin(u *url.URL, user *url.Userinfo, prompting turn) *login {
	return &login{url: u, user: user, turn: prompting}
}

// next replaces the credential that the server refused, or returns ErrAuth if there is no other.
func (l *login) next(ctx context.Context, refused *credential, tried *attempts) error {
	if err := l.turn.take(ctx); err != nil {
		return err
	}
	defer l.turn.give()
	if other := l.current.Load(); other != nil && other != refused && !tried.shared {
		tried.shared = true
		return nil // Another request has logged in meanwhile.
	}
	if refused != nil && refused.described != nil {
		_, _ = gitCredential(ctx, "reject", refused.described)
	}
	found := l.find(ctx, tried)
	l.current.Store(found)
	switch {
	case found != nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	cure := "store a login with a git credential helper, or use an SSH URL"
	if l.isGitHub() {
		cure = "set GH_TOKEN, " + cure
	}
	if refused != nil {
		return because(ErrAuth, "%s refused the login; %s", l.url.Host, cure)
	}
	return because(ErrAuth, "%s asks for a login, so the repository is private or does not exist; check the address, then %s", l.url.Host, cure)
}

func (l *login) isGitHub() bool { return strings.EqualFold(l.url.Host, githubHost) }

func (l *login) find(ctx context.Context, tried *attempts) *credential {
	if l.user != nil && !tried.configured {
		tried.configured = true
		password, _ := l.user.Password() // A token may stand alone, as the user.
		return &credential{user: l.user.Username(), password: password}
	}
	if token := cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")); token != "" && l.isGitHub() && !tried.token {
		tried.token = true
		return &credential{user: "x-access-token", password: strings.TrimSpace(token), isToken: true}
	}
	if budgetOf(ctx) != nil || tried.helper {
		return nil // A helper may open a window, or unlock a keychain.
	}
	tried.helper = true
	asked := *l.url
	if l.user != nil {
		asked.User = url.User(l.user.Username())
	}
	described, err := gitCredential(ctx, "fill", fmt.Appendf(nil, "url=%s\n", &asked))
	if err != nil {
		return nil
	}
	found := &credential{described: described}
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
		_, _ = gitCredential(ctx, "approve", c.described)
	}
}

func gitCredential(ctx context.Context, action string, input []byte) ([]byte, error) {
	if budgetOf(ctx) != nil {
		return nil, ErrAuth
	}
	cmd := command(ctx, mayPrompt(ctx), "git", "credential", action)
	cmd.Stdin = bytes.NewReader(input)
	if mayPrompt(ctx) {
		cmd.Stderr = os.Stderr // Helpers print a device code or a link there.
	}
	return cmd.Output()
}
