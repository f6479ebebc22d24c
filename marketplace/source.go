package marketplace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// DefaultRef returns the ref to read a marketplace at when the user names none; mostly "", for HEAD.
func DefaultRef(source fetch.Source) string {
	// Its main branch holds plugins with no content. Copilot's own CLI makes the same exception.
	if strings.EqualFold(source.Origin(), "github.com/github/awesome-copilot") {
		return "marketplace"
	}
	return ""
}

// locate reads an entry's source, in any of its shapes.
func (r entryReader) locate(source textfile.Value) (Location, error) {
	switch source.Kind() {
	case textfile.String:
		if strings.HasPrefix(source.Text(), "@") && !r.mayHold(source.Text()) {
			return Location{}, refusal(errNPM)
		}
		if isURL(source.Text()) {
			return r.inRepository(source.Text(), nil)
		}
		return r.inCatalog(source.Text())
	case textfile.Object:
	default:
		return Location{}, fmt.Errorf(`"source" is %s; give a folder or an object`, source.Kind())
	}
	fields := source.Fields()
	switch kind := fields["source"].Keyword(); kind {
	case "local":
		return r.inCatalog(fields["path"].Text())
	case "url", "git", "git-subdir", "github":
		return r.inRepository(cmp.Or(fields["url"].Text(), fields["repo"].Text()), fields)
	case "command":
		return Location{}, errors.New("its source is a command, and a catalog's commands are never run")
	case "":
		return Location{}, errors.New(`its source names no type; set "source" in it to "local", "url", "git-subdir" or "github"`)
	default:
		if err := refusedTypes[kind]; err != nil {
			return Location{}, refusal(err)
		}
		return Location{}, fmt.Errorf("its source is of the type %.40q; only git repositories and folders can be installed", kind)
	}
}

func refusal(kind error) error { return fmt.Errorf("its source is %w", kind) }

// isURL is true of scheme://host/path, of file:path, and of SSH's user@host:path.
func isURL(text string) bool {
	before, _, found := strings.Cut(text, ":")
	return found && !strings.ContainsAny(before, `/\`) && len(before) > 1
}

// inCatalog finds a folder of the catalog's own repository: under pluginRoot, then at the root.
func (r entryReader) inCatalog(written string) (Location, error) {
	written = strings.TrimSpace(written)
	switch {
	case written == "":
		return Location{}, errors.New(`its source names no folder; write "./" for the root`)
	case path.IsAbs(written):
		return r.onDisk(written, "")
	case r.alone:
		return Location{}, fmt.Errorf("its source %.60q is relative, and a catalog that is one file has no folders; add the catalog's repository instead", written)
	}
	dir, err := relative(written)
	if err != nil {
		return Location{}, err
	}
	if err := CheckKind("./" + dir); err != nil && !r.isFolder(dir) {
		return Location{}, refusal(err)
	}
	if root, err := relative(r.pluginRoot); err == nil && root != "" && dir != "" && r.mayHold(path.Join(root, dir)) {
		dir = path.Join(root, dir)
	} else if dir != "" && !r.mayHold(dir) {
		return Location{Path: dir}, fmt.Errorf("its folder %q is not in the marketplace", written)
	}
	return Location{Path: dir}, nil
}

func (r entryReader) isFolder(dir string) bool {
	info, err := fs.Stat(r.repo, dir)
	return err == nil && info.IsDir()
}

// mayHold is true too of a folder behind a link or a submodule that has yet to be fetched.
func (r entryReader) mayHold(dir string) bool {
	if _, err := fs.Stat(r.repo, dir); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	git, ok := r.repo.(interface{ Submodules() []string })
	return ok && slices.ContainsFunc(git.Submodules(), func(submodule string) bool { return strings.HasPrefix(dir, submodule+"/") })
}

func (r entryReader) inRepository(address string, fields map[string]textfile.Value) (Location, error) {
	address = strings.TrimSpace(address)
	dir, err := relative(fields["path"].Text())
	switch {
	case err != nil:
		return Location{}, err
	case address == "":
		return Location{}, errors.New(`its source names no repository; add "url" or "repo"`)
	case strings.HasPrefix(address, "."):
		return r.inCatalog(address + "/" + dir)
	case path.IsAbs(address):
		return r.onDisk(address, dir)
	case strings.HasPrefix(strings.ToLower(address), "file:"):
		u, err := url.Parse(address)
		if err != nil || !path.IsAbs(u.Path) {
			return Location{}, errors.New("its file: URL names no absolute folder")
		}
		return r.onDisk(u.Path, dir)
	}
	return remote(address, dir, fields["ref"].Text(), strings.ToLower(fields["sha"].Text()))
}

func remote(address, dir, ref, commit string) (Location, error) {
	if err := CheckKind(address); err != nil {
		return Location{}, refusal(err)
	}
	source, err := fetch.ParseSource(address)
	if err == nil && source.Local() {
		err = fmt.Errorf("its source %q is not a git URL", address)
	}
	if err != nil {
		return Location{}, err
	}
	if withRef, err := fetch.ParseSource(source.URL + "#" + ref); err != nil || withRef.Ref != ref {
		return Location{}, fmt.Errorf(`its "ref" %.50q cannot name a branch or tag`, ref)
	}
	if commit != "" && (len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "") {
		return Location{}, fmt.Errorf(`its "sha" %.50q is not a full commit; give all 40 digits`, commit)
	}
	return Location{URL: source.URL, Ref: cmp.Or(ref, source.Ref), Commit: commit, Path: path.Join(source.Path, dir)}, nil
}

func (r entryReader) onDisk(folder, dir string) (Location, error) {
	if git, ok := r.repo.(interface{ Commit() string }); r.alone || ok && git.Commit() != "" {
		return Location{}, errors.New("its source is a folder on this computer, which a remote marketplace may not name")
	}
	return Location{Dir: path.Clean(folder), Path: dir}, nil
}

// relative cleans a path in a repository, whose root is "".
func relative(written string) (string, error) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	if slices.Contains(strings.Split(slashed, "/"), "..") {
		return "", fmt.Errorf(`its path %q holds ".."; give one inside the repository`, written)
	}
	return path.Clean("/" + slashed)[1:], nil
}
