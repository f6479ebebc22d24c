package gateway

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
)

func TestAliasFitsAndKeepsNamesApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringN(1, 80, -1).Draw(t, "name")
		limit := rapid.IntRange(MinToolName, 64).Draw(t, "limit")
		alias := Alias(name, limit)
		if len(alias) > limit || !utf8.ValidString(alias) || len(name) <= limit && alias != name || alias == Alias(name+"2", limit) {
			t.Fatalf("Alias(%q, %d) = %q", name, limit, alias)
		}
	})
}

func TestPolicyCommandQuotesForeignNames(t *testing.T) {
	got := fault.ChangeRule.Of(policy.Scope{Plugin: "acme", Server: "db", Tool: "x'; rm -r ~ #y"}.String(), "allow").Command()
	if want := `plugrack policy 'acme/db/x'\''; rm -r ~ #y' allow`; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
