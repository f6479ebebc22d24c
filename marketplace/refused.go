package marketplace

import (
	"errors"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
)

// The sources that cannot be installed. Each text follows "it is".
var (
	errNPM     = errors.New("an npm package, which plugrack does not take; install from its git repository or, if it is an MCP server, add it as a plain one that npx runs")
	errPython  = errors.New("a Python package, which plugrack does not take; install from its git repository or, if it is an MCP server, add it as a plain one that uvx runs")
	errArchive = errors.New("an archive, which plugrack does not take; unpack it and install the folder, or install from its git repository")
	errBundle  = errors.New("an MCPB bundle, which plugrack does not take; add the server in it as a plain one")
)

// refusedTypes are by a source's type in a catalog, which people also type as a prefix.
var refusedTypes = map[string]error{
	"npm": errNPM, "pip": errPython, "pypi": errPython, "archive": errArchive, "zip": errArchive, "mcpb": errBundle, "dxt": errBundle,
}

// CheckKind fails if an address or a path is spelt as a kind of source that cannot be installed. The error names the kind, and follows "it is".
func CheckKind(address string) error {
	address = strings.ToLower(strings.TrimSpace(address))
	if prefix, _, found := strings.Cut(address, ":"); found && refusedTypes[prefix] != nil {
		return refusedTypes[prefix]
	}
	name, _, _ := strings.Cut(address, "?")
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) && !isGitHubRepository(name)
	}
	switch {
	case strings.HasPrefix(address, "@"):
		return errNPM
	case endsIn(".mcpb", ".dxt"):
		return errBundle
	case endsIn(".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"):
		return errArchive
	}
	return nil
}

// isGitHubRepository is true of one that is merely named like a file.
func isGitHubRepository(address string) bool {
	source, err := fetch.ParseSource(address)
	return err == nil && strings.HasPrefix(source.Origin(), "github.com/") && strings.HasSuffix(address, strings.TrimPrefix(source.Origin(), "github.com/"))
}
