package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// Commit is one line of a log. Its Subject is foreign text.
type Commit struct {
	Hash    string    `json:"hash"`
	Subject string    `json:"subject"`
	Time    time.Time `json:"time"`
}

// logDepths are how far back Log looks. Most updates are found in the first, which is a small download.
var logDepths = []int{16, 200}

// Log returns at most limit commits after from and up to to that change at.Path, newest first. See fetch.Client.Log.
func (c *Client) Log(ctx context.Context, at Location, from, to string, limit int) (commits []Commit, more bool, err error) {
	if !plumbing.IsHash(from) || !plumbing.IsHash(to) {
		return nil, false, at.wrap(transfer.Errorf(ErrNoRef, "%q and %q are not both commits", from, to))
	}
	commits, more, err = c.log(ctx, at, plumbing.NewHash(from), plumbing.NewHash(to), limit)
	if err != nil {
		return nil, false, at.wrap(err)
	}
	return commits[:min(len(commits), limit)], more || len(commits) > limit, nil
}

func (c *Client) log(ctx context.Context, at Location, from, to plumbing.Hash, limit int) (commits []Commit, cut bool, err error) {
	r, err := c.remote(ctx, at.URL)
	if err != nil {
		return nil, false, err
	}
	// History would crowd out of the cache what is of use again.
	dir, err := tempDir(c.cacheDir)
	if err != nil {
		return nil, false, err
	}
	defer dir.Close()
	defer os.RemoveAll(dir.Name())
	history := newObjects(dir.Name(), repositoryKey(at.URL), to)
	defer history.close()
	for _, depth := range logDepths {
		request := packRequest{wants: []plumbing.Hash{to}, depth: depth, listsOnly: true, history: true}
		if err := r.download(ctx, request, history); err != nil {
			return nil, false, err
		}
		commits, cut, err = history.changes(from, to, at.Path)
		if err != nil || !cut || len(commits) > limit {
			break
		}
	}
	return commits, cut, err
}

// changes follows first parents from to back to from. cut reports that the objects ran out before that.
func (o *objects) changes(from, to plumbing.Hash, dir string) (commits []Commit, cut bool, err error) {
	for id := to; id != from; {
		commit, err := o.readCommit(id)
		if err != nil {
			return nil, false, err
		}
		if commit.parent.IsZero() {
			return nil, false, transfer.Errorf(ErrNoRef, "commit %s does not descend from %s", to, from)
		}
		if !o.has(commit.parent) {
			return commits, true, nil
		}
		if o.entryAt(id, dir) != o.entryAt(commit.parent, dir) {
			commits = append(commits, commit.Commit)
		}
		id = commit.parent
	}
	return commits, false, nil
}

type commitObject struct {
	Commit
	parent plumbing.Hash // the first
}

func (o *objects) readCommit(id plumbing.Hash) (commitObject, error) {
	data, err := o.metadata(id, plumbing.CommitObject)
	if err != nil {
		return commitObject{}, fmt.Errorf("read commit %s: %w", id, err)
	}
	commit := commitObject{Commit: Commit{Hash: id.String()}}
	headers, message, _ := strings.Cut(string(data), "\n\n")
	parents := 0
	for line := range strings.SplitSeq(headers, "\n") {
		fields := strings.Split(line, " ")
		switch {
		case fields[0] == "parent" && len(fields) == 2:
			parents++
			if parents == 1 {
				commit.parent = plumbing.NewHash(fields[1])
			}
		case fields[0] == "committer" && len(fields) >= 3:
			seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 36)
			commit.Time = time.Unix(seconds, 0).UTC()
		}
	}
	subject, body, _ := strings.Cut(message, "\n")
	// Forges put the title of a pull request under a line that only names its branch.
	if title, _, _ := strings.Cut(strings.TrimSpace(body), "\n"); parents > 1 && strings.HasPrefix(subject, "Merge ") && title != "" {
		subject = title
	}
	commit.Subject = transfer.Excerpt(subject)
	return commit, nil
}

// entryAt returns the hash of what a commit holds at name, or zero.
func (o *objects) entryAt(commit plumbing.Hash, name string) plumbing.Hash {
	id, _ := o.pointer(commit, plumbing.CommitObject, "tree ")
	if path.Clean(name) == "." {
		return id
	}
	for step := range strings.SplitSeq(path.Clean(name), "/") {
		data, _ := o.metadata(id, plumbing.TreeObject)
		id = plumbing.ZeroHash
		_ = scanTree(data, func(entry []byte, _ filemode.FileMode, entryID plumbing.Hash) error {
			if string(entry) == step {
				id = entryID
			}
			return nil
		})
	}
	return id
}
