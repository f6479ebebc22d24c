package git

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// errWouldPrompt means that git found no login, and was not allowed to ask for one. Nobody has been asked yet.
var errWouldPrompt = fmt.Errorf("%w: git would have to ask", ErrAuth)

var statusInMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:returned error:|RPC failed; HTTP) ([45]\d\d)`) })

// explainExit turns what git or ssh said before it ended into a cause and a fix.
// They have no other way to tell: git exits with 128 for every fault, and ssh with 255.
func (r *remote) explainExit(stderr string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w; install it, or use an HTTPS URL", err)
	}
	says := func(phrases ...string) bool { return containsAny(stderr, phrases...) }
	said := transfer.Excerpt(r.withoutSecrets(stderr))
	at := r.endpoint.Load()
	switch {
	case saysThrottled(stderr):
		return &throttleError{said}
	case says("host identification has changed"):
		return errors.New("the server's SSH host key has changed; find out why, then remove the old one with ssh-keygen -R")
	case says("host key verification failed"):
		return transfer.Errorf(ErrAuth, "the server's SSH host key is not known yet; try again on a terminal, to check and accept it")
	case says("permission denied (", "too many authentication failures"):
		return transfer.Errorf(ErrAuth, "ssh could not log in (%s); add your key with ssh-add, or try again on a terminal", said)
	case says("terminal prompts disabled", "unable to get password from user"):
		return transfer.Errorf(errWouldPrompt, "git needs a login (%s), so the repository may be private or not exist; "+
			"check the address, then store a login with a git credential helper, or try again on a terminal", said)
	case says("authentication failed", "could not read username", "could not read password"):
		return transfer.Errorf(ErrAuth, "git could not log in (%s); store a login with a git credential helper, or use an SSH URL", said)
	case says("response 407", "code 407"):
		return fmt.Errorf("the proxy %w (%s); check the user and password in http.proxy or HTTPS_PROXY", web.ErrProxyLogin, said)
	case says("does not appear to be a git repository", "repository not found", "' not found", "is this a git repository", "update url base"),
		at == nil && says("could not be found", "does not exist"):
		return transfer.Errorf(ErrNotRepository, "there is no git repository there (%s); check the path, and that you have access", said)
	}
	if match := statusInMessage().FindStringSubmatch(stderr); match != nil && at != nil {
		code, _ := strconv.Atoi(match[1])
		return &web.StatusError{URL: at.url.String(), Code: code, Header: http.Header{}, Detail: said}
	}
	switch {
	case says("connection reset", "connection closed", "closed by remote host", "rpc failed", "empty reply", "are still expected"):
		return transfer.Broken(errors.New(said))
	case said != "":
		return fmt.Errorf("%s; check that git ls-remote works for this URL", said)
	default:
		// Only the words of err are kept: it is no refusal that another request could get past.
		return errors.New(err.Error() + "; check that git ls-remote works for this URL")
	}
}

// withoutSecrets takes out of a server's words what plugrack knows to have been sent to it.
func (r *remote) withoutSecrets(text string) string {
	at := r.endpoint.Load()
	if at == nil {
		return redact.Text(text)
	}
	secrets := []string{os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")}
	if password, ok := at.login.user.Password(); ok {
		secrets = append(secrets, password)
	}
	for _, c := range []*credential{at.login.current.Load(), at.host.login.Load()} {
		if c != nil {
			secrets = append(secrets, c.secret(), lastWord(c.authorization()))
		}
	}
	for _, values := range at.headers {
		for _, value := range values {
			secrets = append(secrets, lastWord(value))
		}
	}
	return redact.New(secrets...).Text(text)
}

func lastWord(text string) string { return text[strings.LastIndex(text, " ")+1:] }
