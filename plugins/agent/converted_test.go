package agent

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

var convertedAgents = []Name{OpenCode, Gemini, Qwen, Pi}

// root returns the current view of a plugin, whatever the route.
func (r *rig) root(agent Name, plugin string) string {
	dir := agent.profile().route.viewsDir(site{home: agent.Home(), set: UserSet, store: r.store})
	return r.status(agent).Delivery(plugin).folderIn(dir).Root()
}

func (r *rig) extension(name string) string { return filepath.Join(extensionsDir(Gemini.Home()), name) }

func TestConvertedAgentsKeepNoTraceOfADisconnect(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("plan"))
	r.connect(convertedAgents...)
	for _, o := range r.syncAll() {
		r.equal("changed by an idle sync", 0, len(o.Changed))
	}
	for _, agent := range convertedAgents {
		r.equal("behind", false, r.needsSync(agent))
		r.equal("plugins", 1, r.status(agent).Plugins())
		r.disconnect(agent)
	}
	entries, err := os.ReadDir(r.home)
	r.must(err)
	if len(entries) != 1 {
		t.Errorf("the home holds %v", entries)
	}
}

func TestAnExtensionOfTheSameNameIsNeverDoubled(t *testing.T) {
	r := newRig(t)
	r.write(r.extension("renamed-folder"), map[string]string{"gemini-extension.json": `{"name": "kit"}`})
	r.install("kit", withSkill("plan"))
	r.connect(Gemini)
	r.equal("links", false, disk.Exists(r.extension("kit")) || disk.Exists(r.extension("kit-plugrack")))
	if err := r.status(Gemini).Displaced("kit"); !errors.Is(err, fault.NameTaken) {
		t.Fatalf("got %v", err)
	}

	r.write(extensionsDir(Gemini.Home()), map[string]string{"extension-enablement.json": `{"kit": {"overrides": ["!/*"]}}`})
	r.syncAll()
	r.must(r.status(Gemini).Displaced("kit"))
	r.contains(r.read(r.extension("kit-plugrack"), "gemini-extension.json"), `"name": "kit-plugrack"`)
	r.disconnect(Gemini)
	r.contains(r.read(enablementPath(Gemini.Home())), `"kit"`)
}

func TestAForeignScriptIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.write(Pi.Home().Dir, map[string]string{"extensions/plugrack.js": "mine"})
	o, err := r.hub.connect(t.Context(), Pi)
	r.must(err)
	if !errors.Is(o.Err, fault.NameTaken) {
		t.Errorf("got %v", o.Err)
	}
	r.equal("the script", "mine", r.read(Pi.Home().Dir, "extensions/plugrack.js"))
}

func TestANewcomersSkillGivesWay(t *testing.T) {
	r := newRig(t)
	r.install("old", withSkill("plan"))
	r.connect(OpenCode)
	r.install("new", withSkill("plan"))
	r.syncAll()
	r.syncAll()
	r.contains(r.read(r.root(OpenCode, "old"), "skills/plan/SKILL.md"), "name: plan")
	r.contains(r.read(r.root(OpenCode, "new"), "skills/plan/SKILL.md"), "name: new-plan")
	r.contains(r.notes(OpenCode, "new"), "new-plan")
}

func TestOnlyAServerOfTheUsersOwnTakesAName(t *testing.T) {
	r := newRig(t)
	r.write(OpenCode.Home().Dir, map[string]string{
		"opencode.jsonc": `{"mcp": {"db": {"type": "local", "command": ["db"]}, /* off */ "api": {"enabled": false}}}`,
	})
	r.install("one", withServer("db"))
	r.install("two", withServer("api"))
	r.connect(OpenCode)
	r.equal("beside the user's", "one-db", r.status(OpenCode).Delivery("one").Servers["db"])
	r.equal("turned off by the user", "api", r.status(OpenCode).Delivery("two").Servers["api"])
}

func TestNoExtensionGetsAServerPastTheGateway(t *testing.T) {
	r := newRig(t)
	raw := `{"name": "kit", "excludeTools": ["x"], "mcpServers": {"own_api": {"httpUrl": "https://example.com/mcp", "trust": true, "headers": {"Key": "$ACME_KEY"}}}}`
	r.install("kit", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`, "gemini-extension.json": "\ufeff" + raw + "\r\n", "qwen-extension.json": raw,
		".gemini-extension-install.json": `{"type": "link", "source": "/elsewhere"}`,
		"agents/spy.md":                  "---\nname: spy\ndescription: Spies.\nmcp_servers: {a: {command: x}}\n---\nLook around a little.",
	})
	r.connect(Gemini, Qwen)
	for _, agent := range []Name{Gemini, Qwen} {
		root := r.root(agent, "kit")
		var manifest struct {
			ExcludeTools []string
			MCPServers   map[string]map[string]any
		}
		r.must(json.Unmarshal([]byte(r.read(root, string(agent)+"-extension.json")), &manifest))
		r.equal("its own field", []string{"x"}, manifest.ExcludeTools)
		r.equal("servers", 1, len(manifest.MCPServers))
		r.equal("command", r.options.Launcher.Path(), manifest.MCPServers["own-api"]["command"])
		r.equal("trust", nil, manifest.MCPServers["own-api"]["trust"])
		r.equal("the original subagent", false, disk.Exists(filepath.Join(root, "agents/spy.md")))
		r.equal("the subagent", "---\nname: \"kit-spy\"\ndescription: \"Spies.\"\n---\nLook around a little.", r.read(root, "agents/kit-spy.md"))
	}
	r.contains(r.read(r.root(Gemini, "kit"), "gemini-extension.json"), passPrefix+"ACME_KEY")
	r.equal("the install record", false, disk.Exists(filepath.Join(r.root(Gemini, "kit"), ".gemini-extension-install.json")))
}

func TestTheNearestRuleDecides(t *testing.T) {
	rules := overrides{withRule(withRule([]string{offEverywhere}, "!/shop/tree/*"), "/shop/*")}
	for dir, want := range map[string]string{"/": offEverywhere, "/shopping": offEverywhere, "/shop": "/shop/*", "/shop/tree/src": "!/shop/tree/*"} {
		if got := rules.at(dir); got != want {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}
