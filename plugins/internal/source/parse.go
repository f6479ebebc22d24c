package source

import (
	"errors"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Typed is a source as the user gave it, with the flags that refine it.
type Typed struct {
	Text      string
	Ref, Path string
	// Marketplace is set if the source is to hold a catalog, and not a plugin.
	Marketplace bool
}

var errOtherKind = errors.New("it is of another kind")

// Parse reads a source, with no network. A URL that several kinds could serve is settled by [Opener.OpenTyped].
func Parse(typed Typed) (Source, error) {
	for _, k := range kinds {
		if s, err := k.parse(typed); !errors.Is(err, errOtherKind) {
			return s, err
		}
	}
	return Source{}, fault.Unsupported.Errorf("%q is no source that plugrack knows", typed.Text)
}

// LooksTyped reports whether text is spelt as a source, and not as a bare name.
func LooksTyped(text string) bool {
	return strings.ContainsAny(text, "/:") || strings.HasPrefix(text, ".") || strings.HasPrefix(text, "~")
}

// webAddress is the HTTP URL that target spells, with the query and the last slash that a git URL drops, or nil.
func webAddress(target string) *url.URL {
	target = strings.TrimSpace(target)
	if host, _, _ := strings.Cut(target, "/"); strings.Index(host, ".") > 0 && !strings.Contains(host, ":") {
		target = "https://" + target
	}
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Fragment != "" {
		return nil
	}
	u.Host = strings.ToLower(u.Host)
	return u
}

// checkShareable refuses a URL that could not stand in a report or a lockfile.
func checkShareable(address string) error {
	if key := redact.SecretInQuery(address); key != "" {
		return fault.Invalid.Errorf("the URL's %q looks like a secret, which reports and lockfiles would show; download the file, and name your copy", key)
	}
	return nil
}
