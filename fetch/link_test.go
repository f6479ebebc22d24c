package fetch

import (
	"strings"
	"testing"
)

func TestLinksOfEveryForge(t *testing.T) {
	const sha = "0123456789abcdef0123456789abcdef01234567"
	for link, want := range map[string]string{
		"github.com/acme/tools/blob/main/skills/pg/SKILL.md?plain=1#L3":    "acme/tools#main:skills/pg",
		"github.com/acme/tools/blob/v1/pg/.claude-plugin/plugin.json":      "acme/tools#v1:pg",
		"github.com/acme/tools/blob/main/.agents/plugins/marketplace.json": "acme/tools#main",
		"github.com/acme/tools?tab=readme-ov-file#install":                 "acme/tools",
		"github.com/acme/tools/releases/tag/v1":                            "acme/tools#refs/tags/v1",
		"github.com/acme/tools/commit/" + sha:                              "acme/tools#" + sha,
		"me@github.com/acme/tools":                                         "https://me@github.com/acme/tools",
		"ghe.example/acme/tools/tree/main/pg":                              "https://ghe.example/acme/tools#main:pg",

		"gitlab.example/a/b/tools/-/tree/main/pg?ref_type=heads":     "https://gitlab.example/a/b/tools#main:pg",
		"gitlab.example/a/tools/-/blob/v1/pg/SKILL.md?ref_type=tags": "https://gitlab.example/a/tools#refs/tags/v1:pg",
		"gitlab.example/a/tools/-/tags/v1%2F2":                       "https://gitlab.example/a/tools#refs/tags/v1/2",
		"gitlab.example/a/b/src/branch/tools.git":                    "https://gitlab.example/a/b/src/branch/tools.git",

		"gitea.example/git/acme/tools/src/branch/main/pg/README.md": "https://gitea.example/git/acme/tools#main:pg",
		"gitea.example/acme/tools/src/commit/" + sha + "/pg":        "https://gitea.example/acme/tools#" + sha + ":pg",

		"acme@dev.azure.com/acme/My%20Project/_git/tools":                      "https://acme@dev.azure.com/acme/My%20Project/_git/tools",
		"dev.azure.com/acme/p/_git/tools?version=GTv1.1":                       "https://dev.azure.com/acme/p/_git/tools#refs/tags/v1.1",
		"dev.azure.com/acme/p/_git/tools?path=/pg&version=GBa/b&_a=files":      "https://dev.azure.com/acme/p/_git/tools#a/b:pg",
		"acme-holdings-worldwide@dev.azure.com/acme-holdings-worldwide/_git/r": "https://dev.azure.com/acme-holdings-worldwide/_git/r",

		"bitbucket.org/acme/tools/raw/main/src/api.yaml":                   "https://bitbucket.org/acme/tools/raw/main/src/api.yaml",
		"bitbucket.org/acme/tools/src/main/pg/":                            "https://bitbucket.org/acme/tools#main:pg",
		"bb.example/projects/ACME/repos/tools/browse/pg?at=refs/heads/dev": "https://bb.example/scm/acme/tools.git#dev:pg",
		"bb.example/users/me/repos/tools":                                  "https://bb.example/scm/~me/tools.git",
		"git.sr.ht/~me/tools/tree/a/b/item/pg":                             "https://git.sr.ht/~me/tools#a/b:pg",
		"gitiles.example/tools/+/refs/tags/v1/pg":                          "https://gitiles.example/tools#refs/tags/v1:pg",
	} {
		if got, err := ParseSource("https://" + link); err != nil || got.String() != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", link, got, err, want)
		}
		checkSource(t, "https://"+link)
	}
}

func TestLinkIsRefusedRatherThanCutShort(t *testing.T) {
	for link, part := range map[string]string{
		"github.com/acme/tools/blob/main/pg/run.sh":    "run.sh",
		"github.com/acme/tools?ref=v1":                 "?ref=",
		"gitlab.example/a/tools/-/merge_requests/3":    "merge_requests/3",
		"dev.azure.com/a/p/_git/r/pullrequest/3":       "pullrequest/3",
		"dev.azure.com/a/p/_git/r?version=v1":          `"v1"`,
		"bb.example/projects/A/repos/r/pull-requests":  "pull-requests",
		"cgit.example/pub/tools.git/tree/pg?h=release": "?h=",
		"git.example/acme/tools.git?path=pg":           "?path=",
	} {
		if got, err := ParseSource("https://" + link); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s gave %s (%v), want an error that names %s", link, got, err, part)
		}
	}
}
