package cost

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/manifest"
)

type files = map[string]string

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: Does it.\n---\nSteps.\n"
}

// listed returns the entries that an agent gets of one plugin, called p.
func listed(name agent.Name, content files) []entry {
	tree := fstest.MapFS{}
	for file, text := range content {
		tree[file] = &fstest.MapFile{Data: []byte(text)}
	}
	p := agent.Plugin{Name: "p", Package: manifest.Load(tree, manifest.Options{Name: "p"})}
	r := request{listing: listings[name], status: agent.Status{Agent: name, Home: agent.Home{Agent: name}}, costs: map[string]*Cost{"p": {}}}
	r.addPlugin(p, p.Share(name, agent.OwnSkills{}))
	return r.entries
}

func checkNames(t *testing.T, entries []entry, want ...string) {
	t.Helper()
	var names []string
	for _, e := range entries {
		names = append(names, e.name)
	}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func TestCopilotDescribesACommandByItsFirstThreeLines(t *testing.T) {
	entries := listed(agent.Copilot, files{"commands/fix.md": "# Title\r\n\r\none\r\n## Part\r\n  two  \r\n\r\nthree\r\nfour\r\n"})
	if want := "<description>one two three</description>"; !strings.Contains(entries[0].full, want) {
		t.Errorf("no %s in %s", want, entries[0].full)
	}
}

func TestNamesFromFrontMatter(t *testing.T) {
	content := files{
		"skills/a/SKILL.md": skillText("free"),
		"skills/b/SKILL.md": skillText("taken"),
		"skills/c/SKILL.md": skillText("c/web"),
		"commands/taken.md": "No description.",
		"commands/x.md":     skillText("other"),
	}
	checkNames(t, listed(agent.Claude, content), "p:a (p:free)", "p:b", "p:c (p:c/web)", "p:x (p:other)")
	checkNames(t, listed(agent.Copilot, content), "free", "taken", "c", "taken", "other")
}

func TestNestedSkills(t *testing.T) {
	nested := func(content files) files {
		for _, dir := range []string{"a", "a/b", "a/.hidden/c", "group/d", "a/1/2/3/4/e", "a/1/2/3/4/5/f"} {
			content["skills/"+dir+"/SKILL.md"] = skillText(dir[len(dir)-1:])
		}
		return content
	}
	checkNames(t, listed(agent.Claude, nested(files{})), "p:a")
	checkNames(t, listed(agent.Copilot, nested(files{})), "a", "d")
	checkNames(t, listed(agent.Codex, nested(files{})), "p:a", "p:e", "p:b", "p:d")

	portable := files{"plugin.json": `{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"}`}
	checkNames(t, listed(agent.Codex, nested(portable)), "p:a")
	declared := files{".codex-plugin/plugin.json": `{"name": "p", "skills": ["./skills/a"]}`}
	checkNames(t, listed(agent.Codex, nested(declared)), "p:a", "p:f", "p:e", "p:b")
}

func TestCopilotStopsAtTheFirstEntryThatDoesNotFit(t *testing.T) {
	sized := func(name string, full, brief int) entry {
		return entry{name: name, full: strings.Repeat("é", full), brief: strings.Repeat("x", brief)}
	}
	entries := fitForCopilot("", []entry{sized("a", 14_999, 1), sized("b", 2, 4955), sized("c", 1, 1), sized("d", 1, 1)})
	for i, want := range []form{inFull, nameOnly, nameOnly, leftOut} {
		if entries[i].form != want {
			t.Errorf("%s has form %d, not %d", entries[i].name, entries[i].form, want)
		}
	}
}

// codexEntries returns those of so many plugins, with so many skills each.
func codexEntries(plugins, skills int) []entry {
	var entries []entry
	for p := range plugins {
		from := origin{plugin: fmt.Sprintf("p%03d", p)}
		from.root = "/home/user/.plugrack/agents/codex/plugrack" + codexViews + from.plugin + "-00000000/local"
		for s := range skills {
			e := codexEntry(from, fmt.Sprint(s), "skills", fmt.Sprint("skills/", s))
			e.plugin = from.plugin
			entries = append(entries, e)
		}
	}
	return entries
}

func TestCodexTakesThePathsThatListMoreSkills(t *testing.T) {
	for _, test := range []struct {
		plugins, skills int
		want            string
		overhead        bool
	}{
		{2, 2, "(file: r1/0/SKILL.md)", true},
		{2, 1, "(file: r1/p000-00000000/local/skills/0/SKILL.md)", false},
		{200, 2, "(file: /home/user/", false}, // the table alone would fill the budget
	} {
		first := fitForCodex("/home/user/.codex", codexEntries(test.plugins, test.skills))[len(codexOwnSkills)]
		if !strings.Contains(first.full, test.want) || first.overhead > 0 != test.overhead {
			t.Errorf("%+v: got %q, and %d bytes besides", test, first.full, first.overhead)
		}
	}
}

func TestCodexGoesOnPastASkillThatDoesNotFit(t *testing.T) {
	long := entry{name: "a", file: strings.Repeat("x", 4*codexBudget)}
	list := fillCodexList([]entry{{name: "b", file: "x"}, long}, 0, 0)
	if list.entries[0].form != leftOut || list.entries[1].form != inFull {
		t.Errorf("the forms are %d and %d", list.entries[0].form, list.entries[1].form)
	}
}
