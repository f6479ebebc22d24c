package fetch

import (
	"net/http"
	"net/url"
	"path"
	"strings"
)

// gitConfig is the user's git settings, in the order that git reads them.
// A repository's own config is never among them.
type gitConfig []setting

func (c gitConfig) get(section, subsection, name string) (value string) {
	for _, s := range c {
		if s.section == section && s.subsection == subsection && s.name == name {
			value = s.value
		}
	}
	return value
}

// rewrite applies the longest url.<base>.insteadOf that matches.
func (c gitConfig) rewrite(address string) string {
	rewritten, longest := address, 0
	for _, s := range c {
		if s.section == "url" && s.name == "insteadof" && len(s.value) > longest && strings.HasPrefix(address, s.value) {
			rewritten, longest = s.subsection+address[len(s.value):], len(s.value)
		}
	}
	return rewritten
}

// http returns the values of http.<name> and http.<url>.<name> that apply to u. The last is the closest match.
func (c gitConfig) http(u *url.URL, name string) (values []string) {
	closest := 0
	for _, s := range c {
		if s.section == "http" && s.name == name && len(s.subsection) >= closest && covers(s.subsection, u) {
			values, closest = append(values, s.value), len(s.subsection)
		}
	}
	return values
}

func covers(pattern string, u *url.URL) bool {
	if pattern == "" {
		return true
	}
	p, err := url.Parse(pattern)
	if err != nil || p.Scheme != u.Scheme || portOf(p) != portOf(u) {
		return false
	}
	// A * stands for one label of the host, as it would for one folder of a path.
	labels := func(u *url.URL) string { return strings.ReplaceAll(strings.ToLower(u.Hostname()), ".", "/") }
	sameHost, _ := path.Match(labels(p), labels(u))
	return sameHost && strings.HasPrefix(u.Path+"/", strings.TrimSuffix(p.Path, "/")+"/")
}

// extraHeaders returns the http.extraHeader values for u. An empty one clears those before it.
func (c gitConfig) extraHeaders(u *url.URL) http.Header {
	extra := http.Header{}
	for _, line := range c.http(u, "extraheader") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			extra.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		} else {
			clear(extra)
		}
	}
	return extra
}
