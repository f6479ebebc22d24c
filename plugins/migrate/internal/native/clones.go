package native

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// Clone is an agent's own clone of a repository.
type Clone struct {
	URL string
	// Commits are those that it has been at, the latest first. A plugin that was copied out of it may be of any.
	Commits []string
}

// addClones passes over the folders that are no clones.
func (r *reader) addClones(dirs ...string) {
	for _, dir := range dirs {
		text, _ := os.ReadFile(filepath.Join(dir, ".git", "config"))
		settings := gitconfig.New()
		_ = gitconfig.NewDecoder(bytes.NewReader(text)).Decode(settings) // a damaged one names no origin
		if url := settings.Section("remote").Subsection("origin").Option("url"); url != "" {
			r.Clones = append(r.Clones, Clone{URL: url, Commits: visitedCommits(dir)})
		}
	}
}

// visitedCommits reads HEAD's log, in each line of which the second word is the commit that it moved to.
func visitedCommits(dir string) []string {
	log, _ := os.ReadFile(filepath.Join(dir, ".git", "logs", "HEAD")) // without one, no commit is known
	var commits []string
	for _, line := range slices.Backward(strings.Split(string(log), "\n")) {
		_, rest, _ := strings.Cut(line, " ")
		commit, _, _ := strings.Cut(rest, " ")
		if plumbing.IsHash(commit) && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}
