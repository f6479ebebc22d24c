package fetch

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plugrack/plugrack/fetch/git"
	"github.com/plugrack/plugrack/fetch/redact"
)

// Source says where files come from: a git repository or a local folder.
type Source struct {
	URL  string `json:"url,omitempty"`  // a git repository, over HTTPS or SSH
	Dir  string `json:"dir,omitempty"`  // an absolute local folder, in place of URL
	Ref  string `json:"ref,omitempty"`  // a branch, tag or full commit; empty is the default branch
	Path string `json:"path,omitempty"` // a folder inside the source
}

// ParseSource reads GitHub's owner/repo, an HTTPS or SSH git URL, a link pasted
// from a forge, or a local folder. "#ref" or "#ref:path" may follow a repository.
//
// A folder starts with ".", "/" or "~", so that what happens to lie in the
// current directory never stands in for a repository.
func ParseSource(text string) (Source, error) {
	text = strings.TrimSpace(text)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return Source{}, errors.New("the source holds a control character or is not UTF-8; type it again")
	}
	if isFolder(text) {
		return parseFolder(text)
	}
	if _, err := url.Parse(text); err != nil && strings.Contains(text, "://") && strings.Contains(text, "@") {
		// Cutting at a # inside a password would put its first half into the message.
		return Source{}, fmt.Errorf("%q is not a valid URL; leave credentials out of it", redact.URL(text))
	}
	repo, fragment, _ := strings.Cut(text, "#")
	src, isPage, err := parseRepository(repo)
	if err != nil {
		return Source{}, err
	}
	if isPage {
		fragment = "" // an anchor, such as #L10
	}
	ref, dir, _ := strings.Cut(fragment, ":")
	if ref != "" {
		src.Ref = ref
	}
	if dir != "" {
		src.Path = dir
	}
	src.Path = path.Clean(strings.Trim(src.Path, "/"))
	if src.Path == "." {
		src.Path = ""
	} else if !fs.ValidPath(src.Path) || strings.ContainsFunc(src.Path, unicode.IsControl) {
		return Source{}, fmt.Errorf("%q is not a folder inside the repository", src.Path)
	}
	if err := git.CheckRef(src.Ref); err != nil {
		return Source{}, err
	}
	return src, nil
}

func isFolder(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	return text != "" && (first == "" || first == "." || first == ".." || first == "~" || first == "file:")
}

func parseFolder(text string) (Source, error) {
	switch {
	case text[0] == '~':
		home, err := os.UserHomeDir()
		if err != nil {
			return Source{}, err
		}
		text = home + text[1:]
	case strings.HasPrefix(text, "file:"):
		u, err := url.Parse(text)
		if err != nil || u.Path == "" || strings.ContainsFunc(u.Path, unicode.IsControl) || (u.Host != "" && u.Host != "localhost") {
			return Source{}, fmt.Errorf("%q is not a local folder; write its path", text)
		}
		text = u.Path
	}
	dir, err := filepath.Abs(text)
	return Source{Dir: dir}, err
}

func parseRepository(text string) (src Source, isPage bool, err error) {
	if !strings.Contains(text, ":") {
		first, _, hasSlash := strings.Cut(text, "/")
		if !hasSlash || !strings.Contains(first, ".") {
			src, err = parseShorthand(text)
			return src, false, err
		}
		text = "https://" + text // GitHub owners have no dot, so this is a host.
	}
	addr, err := git.ParseAddress(text)
	if err != nil {
		return Source{}, false, err
	}
	if addr.Web == nil {
		return Source{URL: text}, false, nil
	}
	return parseWebAddress(addr)
}

func parseShorthand(text string) (Source, error) {
	repo, ref, _ := strings.Cut(text, "@")
	if !git.IsShorthand(repo) {
		return Source{}, fmt.Errorf("%q is not a source; use owner/repo, a git URL, or a folder that starts with ./ or /", text)
	}
	return Source{URL: git.GitHubURL + repo, Ref: ref}, nil
}

func (s Source) location() git.Location { return git.Location{URL: s.URL, Ref: s.Ref, Path: s.Path} }

// Local reports whether the source is a folder on this machine.
func (s Source) Local() bool { return s.Dir != "" }

// LocalPath is where a Local source lies on this machine.
func (s Source) LocalPath() string { return filepath.Join(s.Dir, s.Path) }

// String returns the shortest spelling that ParseSource reads as the same place.
func (s Source) String() string {
	if s.Local() {
		return s.LocalPath()
	}
	text := git.ShortName(s.URL)
	fragment := s.Ref
	if s.Path != "" && s.Path != "." {
		fragment += ":" + s.Path
	}
	if fragment != "" {
		text += "#" + fragment
	}
	return text
}

// Origin returns host/repository, the same however the URL is spelt, or the local folder.
// It leaves out Ref and Path.
func (s Source) Origin() string {
	if s.Local() {
		return filepath.Clean(s.Dir)
	}
	return git.Origin(s.URL)
}
