package policy

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

const (
	readTool  = `{"name":"read","annotations":{"readOnlyHint":true}}`
	writeTool = `{"name":"write"}`
)

func TestNarrowestRuleWins(t *testing.T) {
	read := ParseTool([]byte(readTool))
	write := ParseTool([]byte(writeTool))
	entry := func(server, tool string, rule Rule) Setting {
		return Setting{Scope: Scope{Server: server, Tool: tool}, Rule: rule}
	}
	lapsed := Setting{Scope: Scope{Server: "db", Tool: "read"}, Rule: Allow, Definition: write.Digest()}
	for name, tc := range map[string]struct {
		rules Rules
		tool  Tool
		want  Decision
	}{
		"read-only":           {nil, read, Decision{Allow, ByReadOnly}},
		"any other":           {nil, write, Decision{Ask, ByDefault}},
		"claim is no boolean": {nil, ParseTool([]byte(`{"annotations":{"readOnlyHint":"true"}}`)), Decision{Ask, ByDefault}},
		"plugin over claim":   {Rules{entry("", "", Deny)}, read, Decision{Deny, ByPlugin}},
		"server over plugin":  {Rules{entry("", "", Deny), entry("db", "", Allow)}, write, Decision{Allow, ByServer}},
		"tool over server":    {Rules{entry("db", "", Allow), entry("db", "write", Ask)}, write, Decision{Ask, ByTool}},
		"another server's":    {Rules{entry("web", "", Allow), entry("web", "write", Allow)}, write, Decision{Ask, ByDefault}},
		"allow in other case": {Rules{entry("db", "Write", Allow)}, write, Decision{Ask, ByDefault}},
		"deny in other case":  {Rules{entry("db", "Read", Deny)}, read, Decision{Deny, ByTool}},
		"ask-writes, a read":  {Rules{entry("", "", AskWrites)}, read, Decision{Allow, ByReadOnly}},
		"ask-writes, a write": {Rules{entry("", "", AskWrites)}, write, Decision{Ask, ByPlugin}},
		"lapsed":              {Rules{lapsed}, read, Decision{Ask, ByChange}},
		"lapsed under deny":   {Rules{entry("db", "", Deny), lapsed}, read, Decision{Deny, ByServer}},
	} {
		judge := Judge{Guard{Owners: []Owner{{Server: "db"}}}, []Rules{tc.rules}}
		if got := judge.Decide(tc.tool).Decision; got != tc.want {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestDamagedRulesAreNamedAndKept(t *testing.T) {
	p := RuleFile{Plugin: "acme", Dir: t.TempDir()}
	for _, text := range []string{"", "null", "{}", `{"format":2}`, `{"format":1,"rules":[{"rule":"Deny"}]}`, `{"format":1,"rules":[`} {
		if err := os.WriteFile(p.path(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, readErr := p.Read()
		for _, err := range []error{readErr, p.Set("", "", Allow)} {
			if err == nil || !strings.Contains(err.Error(), p.path()) {
				t.Errorf("%q: got %v", text, err)
			}
		}
		if kept, _ := os.ReadFile(p.path()); string(kept) != text {
			t.Errorf("%q became %q", text, kept)
		}
	}
}

func TestScopeRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab/]{0,8}`).Draw(t, "text")
		if scope, err := parseScope(text, "a/b", "a/b/a", "b/"); err == nil && (scope.String() != text || scope.Plugin == "") {
			t.Fatalf("parseScope(%q) = %+v", text, scope)
		}
	})
}

func TestScopeKnowsServersWithASlash(t *testing.T) {
	for text, want := range map[string]Scope{
		"acme/io/db":        {"acme", "io/db", ""},
		"acme/io/db/a/b":    {"acme", "io/db", "a/b"},
		"acme/io/dbx":       {"acme", "io", "dbx"},
		"acme/gone/db/read": {"acme", "gone", "db/read"},
	} {
		if got, err := parseScope(text, "io/db", "io"); got != want || err != nil {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}
