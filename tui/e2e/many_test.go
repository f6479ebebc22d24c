package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestOneInstallOfManyPluginsOpensFewFiles(t *testing.T) {
	t.Parallel()
	s := newShop(t, fetchtest.Options{})
	tree := fetchtest.Files{}
	var names, entries []string
	for i := range 40 {
		name := fmt.Sprint("plugin-", i)
		names = append(names, name)
		entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "./%[1]s", "description": "One of many"}`, name))
		tree[name+"/skills/"+name+"/SKILL.md"] = harness.Skill(name)
	}
	tree[".claude-plugin/marketplace.json"] = `{"name": "shop", "plugins": [` + strings.Join(entries, ",") + `]}`
	s.repo.Commit(tree)
	s.OK("marketplace", "add", "acme/shop")

	install := s.Program("/bin/sh", "-c", `ulimit -n 256 && exec "$0" install --yes `+strings.Join(names, " "), harness.Binary(t))
	if r := harness.Start(t, install).Wait(); r.Code != 0 {
		t.Fatal(r)
	}
}
