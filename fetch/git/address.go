package git

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// GitHub is the forge that OWNER/NAME stands for.
const (
	GitHubHost = "github.com"
	GitHubURL  = "https://" + GitHubHost + "/"
)

var sshSchemes = []string{"ssh", "git+ssh", "ssh+git"}

// Address is a git URL taken apart and found safe to dial.
type Address struct {
	Web   *url.URL // without its user and query; nil for SSH
	Query url.Values
	User  string
	Host  string // in lower case

	port, path string
	alias      string // the host as it was written: Host lines in an ssh config match by case
}

// ParseAddress reads an HTTPS or SSH URL that holds no password. It refuses every other transport.
func ParseAddress(text string) (Address, error) {
	if hasControl(text) {
		return Address{}, fmt.Errorf("%q holds a control character", redact.URL(text))
	}
	if namesHelper(text) {
		return Address{}, helperError(text)
	}
	if !strings.Contains(text, "://") {
		return parseSCP(text)
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return Address{}, fmt.Errorf("%q is not a valid URL", redact.URL(text))
	}
	addr := Address{User: u.User.Username(), Host: strings.ToLower(u.Hostname()), alias: u.Hostname(), port: u.Port(), path: u.Path}
	if u.Scheme == "https" || u.Scheme == "http" {
		return addr.withWeb(u)
	}
	if !slices.Contains(sshSchemes, u.Scheme) {
		return Address{}, fmt.Errorf("%s: %s:// is not supported; use an https:// or SSH URL", redact.URL(text), u.Scheme)
	}
	if _, hasPassword := u.User.Password(); hasPassword {
		return Address{}, fmt.Errorf("%s: the URL holds a password; take it out, and use an SSH key", redact.URL(text))
	}
	if strings.HasPrefix(addr.path, "/~") {
		addr.path = addr.path[1:]
	}
	return addr, addr.checkSSH(text)
}

// helperError shows no more of the URL than its transport, since the rest may be a command or hold a key.
func helperError(text string) error {
	name, rest, _ := strings.Cut(text, ":")
	prefix := name + "://"
	if strings.HasPrefix(rest, ":") {
		prefix = name + "::"
	}
	return fmt.Errorf("%s is not supported in a source; use an https:// or SSH URL, or give it a name of your own: "+
		"after git config --global url.%s.insteadOf NAME: write NAME: in its place", prefix, prefix)
}

func (a Address) withWeb(u *url.URL) (Address, error) {
	a.Query = u.Query()
	a.Web = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/"), RawPath: strings.TrimRight(u.RawPath, "/")}
	// What the redactor would hide is a credential, and may not be stored with a source.
	login := (&url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host}).String()
	_, hasPassword := u.User.Password()
	if !hasPassword && redact.URL(login) == login {
		return a, web.CheckEndpoint(a.Web)
	}
	// Azure's Clone button repeats the organisation, however long, as a user name that the server ignores.
	if !hasPassword && strings.HasPrefix(u.Path, "/"+a.User+"/") {
		a.User = ""
		return a, web.CheckEndpoint(a.Web)
	}
	return Address{}, fmt.Errorf("%s: the URL holds a password or a token; take it out, and use a git credential helper or GH_TOKEN "+
		"(a long user name goes in git's credential.username)", a.Web)
}

// parseSCP reads [user@]host:path.
func parseSCP(text string) (Address, error) {
	separator := ":"
	if before, _, _ := strings.Cut(text, ":"); strings.Contains(before, "[") {
		separator = "]:"
	}
	host, repo, _ := strings.Cut(text, separator)
	if first, _, _ := strings.Cut(repo, "/"); strings.Contains(first, "@") {
		return Address{}, errors.New("the address seems to hold a password; take it out, and use an SSH key or a git credential helper")
	}
	addr := Address{path: repo}
	// Brackets hold an IPv6 address, or a host and its port.
	if strings.Count(host, ":") == 1 {
		host, addr.port, _ = strings.Cut(host, ":")
	}
	host = strings.TrimPrefix(host, "[")
	if at := strings.LastIndex(host, "@"); at >= 0 {
		addr.User = host[:at]
		host = host[at+1:]
	}
	addr.alias = strings.TrimPrefix(host, "[")
	addr.Host = strings.ToLower(addr.alias)
	return addr, addr.checkSSH(text)
}

// checkSSH refuses what ssh, a ProxyCommand or git-upload-pack could take for more than a name.
func (a Address) checkSSH(text string) error {
	for _, part := range []string{a.User, a.Host, a.path} {
		if strings.HasPrefix(part, "-") {
			return fmt.Errorf("%q: a user, host or path cannot begin with a dash", redact.URL(text))
		}
	}
	if a.Host == "" || strings.Trim(a.path, "/") == "" || a.path[0] == ':' || hasControl(a.path) ||
		!onlyAlphanumericOr("-_.:", a.Host) || !onlyAlphanumericOr("-_.@+", a.User) || strings.Trim(a.port, "0123456789") != "" {
		return fmt.Errorf("%q is not a git URL; use https://host/path or user@host:path", redact.URL(text))
	}
	return nil
}

// Origin returns host/repository, the same however the URL is spelt.
func Origin(rawURL string) string {
	addr, err := ParseAddress(rawURL)
	if err != nil {
		return redact.URL(rawURL)
	}
	host := addr.Host
	repo := strings.TrimSuffix(strings.Trim(addr.path, "/"), ".git")
	// An SSH port says nothing of which forge it is: the same one serves HTTPS on another.
	if addr.Web != nil && addr.port != "" && addr.port != "443" {
		host += ":" + addr.port
	}
	if host == GitHubHost || host == "www."+GitHubHost || host == "ssh."+GitHubHost {
		return GitHubHost + "/" + strings.ToLower(repo)
	}
	return host + "/" + repo
}

// ShortName returns OWNER/NAME for a repository on GitHub, and any other URL without its credentials.
func ShortName(rawURL string) string {
	name, onGitHub := strings.CutPrefix(strings.TrimSuffix(rawURL, ".git"), GitHubURL)
	if onGitHub && IsShorthand(name) {
		return name
	}
	return redact.URL(rawURL)
}

// IsShorthand reports whether text is OWNER/NAME as GitHub allows them.
func IsShorthand(text string) bool {
	owner, name, _ := strings.Cut(text, "/")
	return owner != "" && owner[0] != '-' && onlyAlphanumericOr("-_", owner) && strings.Trim(name, ".") != "" && onlyAlphanumericOr("-_.", name)
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

func onlyAlphanumericOr(others, text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r))
	})
}
