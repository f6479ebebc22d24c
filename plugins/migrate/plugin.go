package migrate

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
)

// maxCommits bounds the search for the commit that an agent's copy is of.
const maxCommits = 8

// findPlugin goes by the first copy that is in a catalog. Another agent's follows if it is of the same plugin.
func (pl *planner) findPlugin(ctx context.Context, m *Move) error {
	var first *native.Copy
	var at offer.Place
	m.leaveIf(func(n native.Copy) error {
		place, err := pl.locate(n)
		switch {
		case err != nil:
			return err
		case first == nil:
			first = &n
			at = place
		case place.Source.Origin() != at.Source.Origin() && (at.Listing.Marketplace == "" || place.Listing.Marketplace != at.Listing.Marketplace):
			return nameGoesTo(*first)
		}
		return nil
	})
	if first == nil {
		return nil
	}
	if p := pl.state.PluginLike(m.Name); p != nil {
		if !at.Succeeds(p) {
			return nameTaken(p)
		}
		if p.Current.Source.Skills != "" {
			return refuse("plugrack has only some of its skills, under its name")
		}
		pl.keep(m, p)
		return nil
	}
	for _, p := range pl.state.Installed() {
		if p.Follows(at.Listing) {
			return refuse("plugrack has it under the name %s, to which the agent's rules would not apply", p.Name)
		}
	}
	if at.Source.Git() {
		return pl.readAsInstalled(ctx, m, at)
	}
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{})
	if err != nil {
		return err
	}
	return m.take(c)
}

// locate finds a plugin in its marketplace, by its own agent's catalog where the catalogs disagree.
func (pl *planner) locate(n native.Copy) (offer.Place, error) {
	if n.Direct.Source != "" {
		from, err := parseSource(n.Direct, false)
		return offer.Place{Source: from, Name: n.Name}, err
	}
	c := pl.markets[marketKey{n.Agent, n.Marketplace}].catalog
	if c.Err != nil {
		return offer.Place{}, refuse("its marketplace stays")
	}
	entry := c.Follow(n.Name)
	if entry == nil {
		return offer.Place{}, refuse("the marketplace %s does not list it any more", c.Market.Name)
	}
	var kind string
	if len(entry.Others) > 0 && slices.Contains(c.Market.Files, marketplace.Kind(n.Agent).Path()) {
		kind = string(n.Agent)
	}
	at, err := c.Place(entry, kind)
	if err == nil && at.Unavailable != "" {
		err = refuse("%s", at.Unavailable)
	}
	at.Name = n.Name
	return at, err
}

// readAsInstalled reads the commit whose files the agent has or, failing that, the likeliest that can be had.
func (pl *planner) readAsInstalled(ctx context.Context, m *Move, at offer.Place) error {
	n := m.copies[0]
	var options offer.ReadOptions
	if n.Dir != "" {
		options.Copy = os.DirFS(n.Dir)
	}
	var best *offer.Candidate
	var failure error
	for _, commit := range pl.commitsOf(n, at) {
		at.Commit = commit
		c, err := pl.offers.Read(ctx, at, options)
		if err != nil {
			failure = err
			if errors.Is(err, fetch.ErrNoRef) || errors.Is(err, fault.Unknown) {
				continue
			}
			break
		}
		same := c.Contents.Refusal == "" && len(differingFiles(c, n.Dir)) == 0
		if same || best == nil {
			best.Close()
			best = c
		} else {
			c.Close()
		}
		if same {
			break
		}
	}
	if best == nil {
		return failure
	}
	m.warnOfDifferences(best)
	return m.take(best)
}

// commitsOf lists the commits that a copy may be of, the likeliest first. The last, "", is wherever the ref is now.
func (pl *planner) commitsOf(n native.Copy, at offer.Place) []string {
	likely := []string{n.Commit, at.Commit}
	for _, clone := range pl.clonesOf(n.Agent, at.Source) {
		likely = append(likely, clone.Commits...)
	}
	var commits []string
	for _, commit := range likely {
		if plumbing.IsHash(commit) && !slices.Contains(commits, commit) && len(commits) < maxCommits {
			commits = append(commits, commit)
		}
	}
	return append(commits, "")
}

// differingFiles lists the files of c that an agent's copy lacks, or has otherwise. With no copy on disk there are none.
func differingFiles(c *offer.Candidate, dir string) []string {
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Sums)), func(name string) bool {
		content, err := os.ReadFile(filepath.Join(dir, name))
		return err == nil && strings.HasSuffix(c.Sums[name], plumbing.ComputeHash(plumbing.BlobObject, content).String())
	})
}

// warnOfDifferences tells where an agent will get other files than it has.
func (m *Move) warnOfDifferences(c *offer.Candidate) {
	taken := report.ShortCommit(c.Commit)
	for i, n := range m.copies {
		differing := differingFiles(c, n.Dir)
		files := "the same files"
		if len(differing) > 0 {
			files = "another " + words.Some(differing)
		}
		switch {
		case i == 0 && n.Commit != "" && n.Commit != c.Commit:
			m.warn("%s had it at %s, which its source does not give any more; %s has %s", n.Agent, report.ShortCommit(n.Commit), taken, files)
		case len(differing) > 0 && (i == 0 || !n.Off):
			m.warn("%s's copy is edited, or of another commit or folder: %s has %s; that copy stays in %s", n.Agent, taken, files, n.Dir)
		}
	}
}
