package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// loadGitConfig reads the settings that git clone would use for the URL remote.
func loadGitConfig(remote string) (gitConfig, error) {
	var config gitConfig
	for _, file := range configFiles() {
		if err := config.include(file, remote, 0); err != nil {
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

func (c *gitConfig) include(file, remote string, depth int) error {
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
		if !s.includes(remote) {
			continue
		}
		included := expandHome(s.value)
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		if err := c.include(included, remote, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// includes reports whether s names a file to read. The other conditions of includeIf need a work tree.
func (s setting) includes(remote string) bool {
	if s.name != "path" {
		return false
	}
	if pattern, ok := strings.CutPrefix(s.subsection, "hasconfig:remote.*.url:"); ok && s.section == "includeif" {
		return matchGlob(strings.Split(pattern, "/"), strings.Split(remote, "/"))
	}
	return s.section == "include"
}

// matchGlob matches the parts between slashes. A ** stands for any number of them, but at the end for at least one.
func matchGlob(pattern, parts []string) bool {
	switch {
	case len(pattern) == 0 || len(parts) == 0:
		return len(pattern) == len(parts)
	case pattern[0] == "**":
		return len(pattern) == 1 || matchGlob(pattern[1:], parts) || matchGlob(pattern, parts[1:])
	}
	matches, _ := path.Match(strings.ReplaceAll(pattern[0], "[!", "[^"), parts[0])
	return matches && matchGlob(pattern[1:], parts[1:])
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
