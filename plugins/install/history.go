package install

import (
	"context"
	"time"

	"github.com/plugrack/plugrack/fetch"
)

const (
	historyBudget  = 16 << 20
	historyTimeout = 20 * time.Second
	historyCommits = 15
)

// History is the newest commits of an update.
type History struct {
	Commits []fetch.Commit
	More    bool // there are older ones, or may be
}

// History returns the commits that an update brings to the plugin's folder. It is empty if the change is
// no update within one git repository. Planning never fetches it: call it beside a review. It never prompts.
func (s *Service) History(ctx context.Context, c *Change) (History, error) {
	if !c.HasHistory() {
		return History{}, nil
	}
	ctx, cancel := context.WithTimeout(fetch.WithBudget(ctx, historyBudget), historyTimeout)
	defer cancel()
	commits, more, err := s.offers.Log(ctx, c.candidate, c.From.Commit, historyCommits)
	return History{Commits: commits, More: more}, err
}

// HasHistory reports whether the change moves from one commit of a repository to another.
func (c *Change) HasHistory() bool {
	return c.Action == ActionUpdate && c.candidate != nil && c.candidate.Source.Git() &&
		c.From.Commit != "" && c.From.Commit != c.To.Commit && !c.before.MovesTo(c.candidate.Source)
}
