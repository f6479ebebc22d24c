package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// gitConfig is the user's git settings, in the order that git reads them.
// A repository's own config is never among them.
type gitConfig []setting

func loadGitConfig() (gitConfig, error) {
	var config gitConfig
	for _, file := range configFiles() {
		if err := config.include(file, 0); err != nil {
			return nil, err
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		key, ok := os.LookupEnv(fmt.Sprint("GIT_CONFIG_KEY_", i))
		if !ok {
			break
		}
		section, rest, _ := strings.Cut(key, ".")
		dot := strings.LastIndex(rest, ".")
		config = append(config, setting{
			strings.ToLower(section), rest[:max(dot, 0)], strings.ToLower(rest[dot+1:]), os.Getenv(fmt.Sprint("GIT_CONFIG_VALUE_", i)),
		})
	}
	return config, nil
}

func configFiles() []string {
	var files []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		return append(files, global)
	}
	return append(files, cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")+"/git/config", "~/.gitconfig")
}

func (c *gitConfig) include(file string, depth int) error {
	const maxIncludeDepth = 10 // git's own
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s includes itself; mend its include.path", file)
	}
	file = expandHome(file)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // as git does
	}
	if err != nil {
		return err
	}
	settings, err := parseConfig(file, string(data))
	if err != nil {
		return err
	}
	for _, s := range settings {
		*c = append(*c, s)
		if s.section != "include" || s.name != "path" {
			continue
		}
		included := expandHome(s.value)
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		if err := c.include(included, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func expandHome(file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return os.Getenv("HOME") + "/" + rest
	}
	return file
}

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "0", "false", "no", "off":
		return false
	}
	return true
}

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

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
