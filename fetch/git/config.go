package git

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// config is the user's git settings, in the order that git reads them.
// A repository's own config is never among them.
type config []setting

// setting is one value. Section and name are in lower case.
type setting struct{ section, subsection, name, value string }

// configCache asks git for its settings once, unless they depend on the repository's URL.
type configCache struct {
	mu       sync.Mutex
	settings config
	shared   bool
}

// load returns the settings that git clone would use for rawURL. Without git there are none.
func (c *configCache) load(ctx context.Context, rawURL string) (config, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shared || !hasGit() {
		return c.settings, nil
	}
	var said stderr
	cmd := gitCommand(WithPrompts(ctx, false), rawURL, "config", "--list", "-z")
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		reason := cmp.Or(transfer.Excerpt(redact.Text(said.String())), err.Error())
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git cannot read its settings (%s); check that git config --list works", reason))
	}
	c.settings = parseConfigList(string(out))
	c.shared = !slices.ContainsFunc(c.settings, func(s setting) bool {
		return s.section == "includeif" && strings.HasPrefix(s.subsection, "hasconfig:")
	})
	return c.settings, nil
}

func parseConfigList(list string) (settings config) {
	for entry := range strings.SplitSeq(strings.TrimSuffix(list, "\x00"), "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		section, rest, _ := strings.Cut(key, ".")
		dot := strings.LastIndex(rest, ".")
		settings = append(settings, setting{section: section, subsection: rest[:max(dot, 0)], name: rest[dot+1:], value: value})
	}
	return settings
}

func (c config) get(section, name string) (value string) {
	for _, s := range c {
		if s.section == section && s.subsection == "" && s.name == name {
			value = s.value
		}
	}
	return value
}

// rewrite applies the longest url.<base>.insteadOf that matches, and returns its base too.
func (c config) rewrite(rawURL string) (target, base string) {
	var prefix string
	for _, s := range c {
		if s.section == "url" && s.name == "insteadof" && len(s.value) > len(prefix) && strings.HasPrefix(rawURL, s.value) {
			prefix = s.value
			base = s.subsection
		}
	}
	return base + rawURL[len(prefix):], base
}

// covers reports whether the settings under http.<pattern> apply to u.
func covers(pattern string, u *url.URL) bool {
	if pattern == "" {
		return true
	}
	p, err := url.Parse(pattern)
	if err != nil {
		return false
	}
	// A * stands for one label of the host, as it would for one folder of a path.
	labels := strings.NewReplacer(".", "/", "[", "", "]", "")
	sameOrigin, _ := path.Match(labels.Replace(web.Origin(p)), labels.Replace(web.Origin(u)))
	return sameOrigin && strings.HasPrefix(u.Path+"/", strings.TrimSuffix(p.Path, "/")+"/")
}

// extraHeaders returns the http.extraHeader values for u. An empty one clears those
// before it, and one for a URL hides those that follow it for a shorter URL.
func (c config) extraHeaders(u *url.URL) http.Header {
	extra := http.Header{}
	closest := 0
	for _, s := range c {
		if s.section != "http" || s.name != "extraheader" || len(s.subsection) < closest || !covers(s.subsection, u) {
			continue
		}
		closest = len(s.subsection)
		if name, value, ok := strings.Cut(s.value, ":"); ok {
			extra.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		} else {
			clear(extra)
		}
	}
	return extra
}
