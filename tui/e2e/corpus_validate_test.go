package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/plugins/diagnostic"
)

func TestCorpusValidatesWithNoError(t *testing.T) {
	t.Parallel()
	c := openCorpus(t)
	u := c.user(t)
	repos, _ := fs.Glob(os.DirFS(c.server.Root), "*/*.git")
	checked := 0
	for _, repo := range repos {
		repo = strings.TrimSuffix(repo, ".git")
		revision := "HEAD"
		if repo == copilotMarketplace {
			revision = "marketplace"
		}
		r := u.Run("validate", "--json", c.archive(repo, revision))
		var result author.Result
		if err := json.Unmarshal([]byte(r.Stdout), &result); err != nil || result.Path == "" {
			t.Fatal(repo, err, r)
		}
		checked += len(result.Plugins)
		for _, f := range result.Findings {
			if f.Severity == diagnostic.Error {
				t.Errorf("%s/%s (%s)", repo, f, f.Code)
			}
		}
	}
	if checked < 300 {
		t.Errorf("only %d plugins were checked", checked)
	}
}
