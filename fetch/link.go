package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/git"
)

// link is what a URL from a browser's address bar says.
type link struct {
	repo []string // the segments of the path that git clone takes
	ref  string   // where a ref has slashes, just its start: the rest is in path
	path string
	file bool // path is known to be a file's
}

var errOtherPage = errors.New("is not a repository, nor a folder, commit or tag in one; paste the link of the plugin's folder, or write URL#REF:FOLDER")

// parseWebAddress reads a clone URL, or a forge's link to something in a repository.
// isPage reports that a fragment would be an anchor in the page, and no ref.
func parseWebAddress(addr git.Address) (src Source, isPage bool, err error) {
	segments := strings.Split(strings.Trim(addr.Web.EscapedPath(), "/"), "/")
	l, err := readLink(addr.Host, segments, addr.Query)
	if err != nil {
		return Source{}, false, fmt.Errorf("%s %w", addr.Web, err)
	}
	dir, isFile := folderOf(l.path)
	if l.file && !isFile {
		return Source{}, false, fmt.Errorf("%s is a link to the file %q; paste the link of the plugin's folder", addr.Web, path.Base(l.path))
	}
	origin := url.URL{Scheme: addr.Web.Scheme, Host: addr.Web.Host}
	if isGitHubHost(addr.Host) {
		if len(l.repo) != 2 || !git.IsShorthand(strings.Join(l.repo, "/")) {
			return Source{}, false, fmt.Errorf("%s is not a repository; use %sOWNER/REPO, or a folder's /tree/ address", addr.Web, git.GitHubURL)
		}
		origin = url.URL{Scheme: "https", Host: git.GitHubHost}
	}
	if addr.User != "" {
		origin.User = url.User(addr.User)
	}
	repo := strings.TrimSuffix(origin.String()+"/"+strings.Join(l.repo, "/"), "/")
	return Source{URL: repo, Ref: l.ref, Path: dir}, isFile || addr.Query.Has("tab"), nil
}

func isGitHubHost(host string) bool { return strings.TrimPrefix(host, "www.") == git.GitHubHost }

// readLink tells the forge by the shape of the path, since most can be hosted under any name.
func readLink(host string, segments []string, query url.Values) (link, error) {
	for i, word := range segments {
		repo := segments[:i]
		rest := segments[i+1:]
		switch {
		case word == "_git" && len(rest) > 0:
			return azureLink(segments[:i+2], rest[1:], query)
		case (word == "projects" || word == "users") && len(rest) >= 3 && rest[1] == "repos":
			return bitbucketServerLink(repo, word, rest, query)
		case word == "+" && i >= 1:
			return refAndPath(repo, "", rest) // Gitiles
		case i < 2 || (strings.HasSuffix(segments[len(segments)-1], ".git") && !isGitHubHost(host)):
			// An owner and a name come first, and a clone URL may have any word for a group.
		case word == "-":
			return gitLabLink(repo, rest, query)
		case word == "src" && len(rest) >= 2 && slices.Contains([]string{"branch", "tag", "commit"}, rest[0]):
			return refAndPath(repo, tagPrefixIf(rest[0] == "tag"), rest[1:]) // Gitea and Forgejo
		case i > 2:
			// The forges below have no subgroups.
		case word == "src" && host == "bitbucket.org":
			return refAndPath(repo, "", rest)
		case word == "releases" && len(rest) >= 2 && rest[0] == "tag":
			return link{repo: repo, ref: tagPrefix + unescape(rest[1:])}, nil
		case (word == "commit" || word == "commits") && len(rest) == 1:
			return refAndPath(repo, "", rest)
		case word == "tree" && strings.HasPrefix(segments[0], "~") && slices.Contains(rest, "item"):
			item := slices.Index(rest, "item") // SourceHut
			return link{repo: repo, ref: unescape(rest[:item]), path: unescape(rest[item+1:])}, nil
		case (word == "tree" || word == "blob") && len(rest) > 0:
			if err := checkQuery(query); err != nil {
				return link{}, err
			}
			l, err := refAndPath(repo, "", rest) // GitHub, Enterprise included
			l.file = word == "blob"
			return l, err
		}
	}
	if !isGitHubHost(host) && !strings.HasSuffix(segments[len(segments)-1], ".git") {
		// It may be an API's address, whose query is its own affair.
		query = url.Values{"ref": query["ref"], "h": query["h"], "branch": query["branch"], "tag": query["tag"]}
	}
	return link{repo: segments}, checkQuery(query)
}

// checkQuery refuses a parameter that would choose another version or folder, if it were understood.
func checkQuery(query url.Values) error {
	for _, name := range []string{"ref", "h", "id", "at", "branch", "tag", "rev", "version", "path"} {
		if query.Get(name) != "" {
			return fmt.Errorf("is followed by ?%s=, which is not understood there; write URL#REF:FOLDER", name)
		}
	}
	return nil
}

const tagPrefix = "refs/tags/"

// tagPrefixIf keeps a branch of the same name from winning over a tag.
func tagPrefixIf(isTag bool) string {
	if isTag {
		return tagPrefix
	}
	return ""
}

func refAndPath(repo []string, refPrefix string, rest []string) (link, error) {
	if len(rest) == 0 {
		return link{repo: repo}, nil
	}
	length := 1
	if rest[0] == "refs" && len(rest) >= 3 {
		length = 3
	}
	return link{repo: repo, ref: refPrefix + unescape(rest[:length]), path: unescape(rest[length:])}, nil
}

func unescape(segments []string) string {
	text, _ := url.PathUnescape(strings.Join(segments, "/")) // EscapedPath is always valid.
	return text
}

func gitLabLink(repo, rest []string, query url.Values) (link, error) {
	if len(rest) < 2 {
		return link{}, errOtherPage
	}
	switch rest[0] {
	case "tree", "blob", "commit":
		l, err := refAndPath(repo, tagPrefixIf(query.Get("ref_type") == "tags"), rest[1:])
		l.file = rest[0] == "blob"
		return l, err
	case "tags", "releases":
		return link{repo: repo, ref: tagPrefix + unescape(rest[1:])}, nil
	default:
		return link{}, errOtherPage
	}
}

// azureLink reads ?path=/folder&version=GBbranch, GTtag or GCcommit.
func azureLink(repo, rest []string, query url.Values) (link, error) {
	l := link{repo: repo, path: query.Get("path")}
	if len(rest) == 2 && rest[0] == "commit" {
		l.ref = rest[1]
		return l, nil
	}
	if len(rest) > 0 {
		return link{}, errOtherPage
	}
	version := query.Get("version")
	if version == "" {
		return l, nil
	}
	if len(version) < 3 || !slices.Contains([]string{"GB", "GT", "GC"}, version[:2]) {
		return link{}, fmt.Errorf("is followed by the version %q, which is no branch (GB), tag (GT) or commit (GC)", version)
	}
	l.ref = tagPrefixIf(version[:2] == "GT") + version[2:]
	return l, nil
}

// bitbucketServerLink reads /projects/KEY/repos/NAME/browse/FOLDER?at=REF, whose clone URL is /scm/KEY/NAME.git.
func bitbucketServerLink(base []string, kind string, rest []string, query url.Values) (link, error) {
	owner := strings.ToLower(rest[0])
	if kind == "users" {
		owner = "~" + owner
	}
	l := link{repo: slices.Concat(base, []string{"scm", owner, rest[2] + ".git"})}
	page := rest[3:]
	switch {
	case len(page) == 2 && page[0] == "commits":
		l.ref = page[1]
	case len(page) == 0 || page[0] == "browse":
		l.ref = strings.TrimPrefix(cmp.Or(query.Get("until"), query.Get("at")), "refs/heads/")
		l.path = unescape(page[min(1, len(page)):])
	default:
		return link{}, errOtherPage
	}
	return l, nil
}

// folderFiles are the files that stand for the folder of a plugin, a skill or a marketplace. Longer paths come first.
var folderFiles = []string{
	".agents/plugins/marketplace.json", ".github/plugin/marketplace.json", ".github/plugin/plugin.json",
	".*plugin/marketplace.json", ".*plugin/plugin.json",
	"marketplace.json", "plugin.json", ".mcp.json", "SKILL.md", "README.md",
}

// folderOf returns the folder that a well-known file stands for, and any other name as it is.
func folderOf(name string) (dir string, isFile bool) {
	segments := strings.Split(name, "/")
	for _, pattern := range folderFiles {
		start := max(0, len(segments)-strings.Count(pattern, "/")-1)
		if matches, _ := path.Match(pattern, strings.Join(segments[start:], "/")); matches {
			return strings.Join(segments[:start], "/"), true
		}
	}
	return name, false
}
