package web

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
)

// CheckEndpoint accepts an HTTPS URL, or an HTTP one on this machine, that holds no credentials.
func CheckEndpoint(u *url.URL) error {
	bare := *u
	bare.User = nil
	shown := redact.Text(bare.String())
	switch {
	case u.User != nil:
		return fmt.Errorf("%s: the URL holds credentials; take them out", shown)
	case u.Hostname() == "":
		return fmt.Errorf("%q names no host; write it as https://host/path", shown)
	case u.Scheme == "https", u.Scheme == "http" && IsLoopback(u.Hostname()):
		return nil
	default:
		return fmt.Errorf("%s: only localhost may be reached without HTTPS; use https://", shown)
	}
}

// IsLoopback reports whether host, which has no port, is localhost or a loopback literal.
// It looks no name up.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}

// OnThisMachine reports whether u may lead to loopback. It takes more spellings than
// IsLoopback, which decides what is trusted, since it decides what a remote host may not name.
func OnThisMachine(u *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	ip, _ := netip.ParseAddr(host)
	return IsLoopback(host) || strings.HasSuffix(host, ".localhost") || ip.Unmap().IsUnspecified()
}

// Origin is the scheme, host and port of an HTTP URL, however they are spelt.
func Origin(u *url.URL) string {
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), portOf(u))
}

// SameOrigin reports whether credentials that are meant for a may go to b.
func SameOrigin(a, b *url.URL) bool { return Origin(a) == Origin(b) }

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
