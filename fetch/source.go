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
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	githubHost = "github.com"
	githubURL  = "https://" + githubHost + "/"
)

// Source says where files come from: a git repository or a local folder.
type Source struct {
	URL  string `json:"url,omitempty"`  // a git repository, over HTTPS or SSH
	Dir  string `json:"dir,omitempty"`  // an absolute local folder, in place of URL
	Ref  string `json:"ref,omitempty"`  // a branch, tag or full commit; empty is the default branch
	Path string `json:"path,omitempty"` // a folder inside the source
}

// ParseSource reads GitHub's owner/repo, an HTTPS or SSH git URL, a pasted GitHub
// /tree/ URL, or a local folder. "#ref" or "#ref:path" may follow a repository.
//
// A folder starts with ".", "/" or "~", so that what happens to lie in the
// current directory never stands in for a repository.
func ParseSource(text string) (Source, error) {
	text = strings.TrimSpace(text)
	if !utf8.ValidString(text) || hasControl(text) {
		return Source{}, errors.New("the source holds a control character or is not UTF-8; type it again")
	}
	if isFolder(text) {
		return parseFolder(text)
	}
	if _, err := url.Parse(text); err != nil && redact(text) != text {
		// Cutting at a # inside a password would put its first half into the message.
		return Source{}, fmt.Errorf("%q is not a valid URL; leave credentials out of it", redact(text))
	}
	repo, fragment, _ := strings.Cut(text, "#")
	src, err := parseRepository(repo)
	if err != nil {
		return Source{}, err
	}
	ref, dir, _ := strings.Cut(fragment, ":")
	if ref != "" {
		src.Ref = ref
	}
	if dir != "" {
		src.Path = dir
	}
	if src.Path = path.Clean(strings.Trim(src.Path, "/")); src.Path == "." {
		src.Path = ""
	} else if !fs.ValidPath(src.Path) || hasControl(src.Path) {
		return Source{}, fmt.Errorf("%q is not a folder inside the repository", src.Path)
	}
	if err := checkRef(src.Ref); err != nil {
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
		if err != nil || u.Path == "" || hasControl(u.Path) || (u.Host != "" && u.Host != "localhost") {
			return Source{}, fmt.Errorf("%q is not a local folder; write its path", text)
		}
		text = u.Path
	}
	dir, err := filepath.Abs(text)
	return Source{Dir: dir}, err
}

func parseRepository(text string) (Source, error) {
	if !strings.Contains(text, ":") {
		first, _, hasSlash := strings.Cut(text, "/")
		if !hasSlash || !strings.Contains(first, ".") {
			return parseShorthand(text)
		}
		text = "https://" + text // GitHub owners have no dot, so this is a host.
	}
	addr, err := parseAddress(text)
	if err != nil {
		return Source{}, err
	}
	if addr.web == nil {
		return Source{URL: text}, nil
	}
	if addr.host != githubHost && addr.host != "www."+githubHost {
		return Source{URL: addr.web.String()}, nil
	}
	parts := strings.SplitN(strings.Trim(addr.web.Path, "/"), "/", 5)
	isTree := len(parts) >= 4 && parts[2] == "tree"
	if (len(parts) != 2 && !isTree) || !isGitHubName(parts[0]) || !isGitHubName(parts[1]) {
		return Source{}, fmt.Errorf("%s is not a repository; use %sOWNER/REPO, or a folder's /tree/ address", addr.web, githubURL)
	}
	src := Source{URL: githubURL + parts[0] + "/" + parts[1]}
	if isTree {
		src.Ref, src.Path = parts[3], path.Join(parts[4:]...)
	}
	return src, nil
}

func parseShorthand(text string) (Source, error) {
	repo, ref, _ := strings.Cut(text, "@")
	if !isShorthand(repo) {
		return Source{}, fmt.Errorf("%q is not a source; use owner/repo, a git URL, or a folder that starts with ./ or /", text)
	}
	return Source{URL: githubURL + repo, Ref: ref}, nil
}

func isShorthand(text string) bool {
	owner, repo, _ := strings.Cut(text, "/")
	return isGitHubName(owner) && isGitHubName(repo) && owner[0] != '-' && !strings.Contains(owner, ".")
}

func isGitHubName(name string) bool {
	return strings.Trim(name, ".") != "" && onlyAlphanumericOr("-_.", name)
}

func checkRef(ref string) error {
	if ref != "" && (hasControl(ref) || plumbing.NewBranchReferenceName(ref).Validate() != nil) {
		return fmt.Errorf("%q cannot be the name of a branch, tag or commit", ref)
	}
	return nil
}

// Local reports whether the source is a folder on this machine.
func (s Source) Local() bool { return s.Dir != "" }

// String returns the shortest spelling that ParseSource reads as the same place.
func (s Source) String() string {
	if s.Local() {
		return filepath.Join(s.Dir, s.Path)
	}
	text := redact(s.URL)
	if short, ok := strings.CutPrefix(text, githubURL); ok && isShorthand(strings.TrimSuffix(short, ".git")) {
		text = strings.TrimSuffix(short, ".git")
	}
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
	addr, err := parseAddress(s.URL)
	if err != nil {
		return redact(s.URL)
	}
	host, repo := addr.host, strings.TrimSuffix(strings.Trim(addr.path, "/"), ".git")
	// An SSH port says nothing of which forge it is: the same one serves HTTPS on another.
	if addr.web != nil && addr.port != "" && addr.port != "443" {
		host += ":" + addr.port
	}
	if host == githubHost || host == "www."+githubHost || host == "ssh."+githubHost {
		host, repo = githubHost, strings.ToLower(repo)
	}
	return host + "/" + repo
}
