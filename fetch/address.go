package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// address is a git URL taken apart and found safe to dial.
type address struct {
	web                    *url.URL // nil for SSH
	user, host, port, path string
	alias                  string // host as it was written: Host lines in an ssh config match by case
}

func parseAddress(text string) (address, error) {
	if hasControl(text) {
		return address{}, fmt.Errorf("%q holds a control character", redact(text))
	}
	if !strings.Contains(text, "://") {
		return parseSCP(text)
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return address{}, fmt.Errorf("%q is not a valid URL", redact(text))
	}
	addr := address{user: u.User.Username(), alias: u.Hostname(), host: strings.ToLower(u.Hostname()), port: u.Port(), path: u.Path}
	_, hasPassword := u.User.Password()
	switch u.Scheme {
	case "https", "http":
		u.RawQuery, u.ForceQuery, u.Fragment = "", false, ""
		u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
		addr.web = u
		return addr, CheckEndpoint(u)
	case "ssh", "git+ssh", "ssh+git":
		if hasPassword {
			return address{}, fmt.Errorf("%s: the URL holds a password; take it out, and use an SSH key", redact(text))
		}
		if strings.HasPrefix(addr.path, "/~") {
			addr.path = addr.path[1:]
		}
		return addr, addr.checkSSH(text)
	default:
		return address{}, fmt.Errorf("%s: %s:// is not supported; use an https:// or SSH URL", redact(text), u.Scheme)
	}
}

// parseSCP reads [user@]host:path.
func parseSCP(text string) (address, error) {
	separator := ":"
	if before, _, _ := strings.Cut(text, ":"); strings.Contains(before, "[") {
		separator = "]:"
	}
	host, repo, _ := strings.Cut(text, separator)
	if first, _, _ := strings.Cut(repo, "/"); strings.Contains(first, "@") {
		return address{}, errors.New("the address seems to hold a password; take it out, and use an SSH key or a git credential helper")
	}
	addr := address{path: repo}
	// Brackets hold an IPv6 address, or a host and its port.
	if strings.Count(host, ":") == 1 {
		host, addr.port, _ = strings.Cut(host, ":")
	}
	host = strings.TrimPrefix(host, "[")
	if at := strings.LastIndex(host, "@"); at >= 0 {
		addr.user, host = host[:at], host[at+1:]
	}
	addr.alias = strings.TrimPrefix(host, "[")
	addr.host = strings.ToLower(addr.alias)
	return addr, addr.checkSSH(text)
}

// checkSSH refuses what ssh, a ProxyCommand or git-upload-pack could take for more than a name.
func (a address) checkSSH(text string) error {
	for _, part := range []string{a.user, a.host, a.path} {
		if strings.HasPrefix(part, "-") {
			return fmt.Errorf("%q: a user, host or path cannot begin with a dash", redact(text))
		}
	}
	if a.host == "" || strings.Trim(a.path, "/") == "" || a.path[0] == ':' || hasControl(a.path) ||
		!onlyAlphanumericOr("-_.:", a.host) || !onlyAlphanumericOr("-_.@+", a.user) || strings.Trim(a.port, "0123456789") != "" {
		return fmt.Errorf("%q is not a git URL; use https://host/path or user@host:path", redact(text))
	}
	return nil
}

// cutLogin takes the login out of a URL from the user's own settings. Like git, and
// unlike url.Parse, it accepts a password whose special characters are not escaped.
func cutLogin(text string) (rest string, user *url.Userinfo) {
	scheme, after, _ := strings.Cut(text, "://")
	authority, _, _ := strings.Cut(after, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 {
		return text, nil
	}
	unescape := func(s string) string {
		if plain, err := url.PathUnescape(s); err == nil {
			return plain
		}
		return s
	}
	name, password, hasPassword := strings.Cut(authority[:at], ":")
	if user = url.User(unescape(name)); hasPassword {
		user = url.UserPassword(unescape(name), unescape(password))
	}
	return scheme + "://" + after[at+1:], user
}

// redact drops credentials from a URL, even from one too malformed to parse.
func redact(text string) string {
	scheme, rest, isURL := strings.Cut(text, "://")
	at := strings.LastIndex(rest, "@")
	if !isURL || at < 0 {
		return text
	}
	if u, err := url.Parse(text); err == nil {
		// An SSH user is no secret, but an HTTPS one may be a token.
		if _, hasPassword := u.User.Password(); u.User == nil || (strings.Contains(u.Scheme, "ssh") && !hasPassword) {
			return text
		}
	}
	return scheme + "://" + rest[at+1:]
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

func onlyAlphanumericOr(others, text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r))
	})
}
