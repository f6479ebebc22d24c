package agent

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A listing is how an agent tells its model of plugins at the start of a session, under its default
// settings and with its default model. The zero value is that of an agent whose way is unknown.
type listing struct {
	// Each of these returns the text for one thing, or nothing if the model does not hear of it.
	// They are nil for a kind that it never hears of.
	skill    func(from origin, skill manifest.Skill) entry
	command  func(from origin, command view.Prompt) entry
	subagent func(from origin, subagent view.Prompt) string
	// server returns the bytes for one server, in a session that has so many tools from all servers.
	server func(plugin, server string, size activity.ToolSize, allTools int) int

	// arrange returns the skills and the commands that it lists, in the order in which the budget is spent on them.
	arrange func(home Home, entries []entry) []entry
	budget  budget
}

// An origin is the plugin that something comes from. It is zero for a skill of the user's own.
type origin struct {
	plugin string
	home   string // the agent's
	root   string // of its view
	alone  bool   // it has only one skill or command
}

// qualify puts the plugin's name before another.
func (o origin) qualify(name string) string {
	if o.plugin == "" {
		return name
	}
	return o.plugin + ":" + name
}

// An entry is a skill or a command in an agent's list.
type entry struct {
	name      string // as it is listed
	full      string
	brief     string // what stands for it past the budget; "" if it is then left out
	shared    string // a line that it needs, which is sent once for all that need it
	common    bool   // other plugins need that line too, so it is the cost of none
	shortened bool   // full lacks the end of its description

	plugin  string
	label   string // what its user calls it
	command bool
}

// A budget limits the list of skills and commands. The zero value has no limit.
type budget struct {
	limit   int
	measure func(string) int
	// builtIn is what the agent's own text takes of it first.
	builtIn int
	// namesFirst is set if each entry's brief form is paid for before any gets its full one.
	namesFirst bool
	// stops is set if no entry is given its full form after one that did not fit.
	stops bool
	// briefLimit, if set, is the room for the brief forms. Entries past that too are left out.
	briefLimit int
}

// fit reports which of the entries are sent in full.
func (b budget) fit(entries []entry) []bool {
	fits := make([]bool, len(entries))
	if b.limit == 0 {
		b.measure = func(string) int { return 0 }
	}
	paid := func(e entry) int {
		if b.namesFirst {
			return b.measure(e.brief)
		}
		return 0
	}
	room := b.limit - b.builtIn
	shared := map[string]bool{}
	for _, e := range entries {
		room -= paid(e)
		if !shared[e.shared] {
			shared[e.shared] = true
			room -= b.measure(e.shared)
		}
	}
	for i, e := range entries {
		need := b.measure(e.full) - paid(e)
		fits[i] = need <= max(room, 0)
		if fits[i] {
			room -= need
		} else if b.stops {
			break
		}
	}
	return fits
}

// dropBriefs empties the brief forms that have no room.
func (b budget) dropBriefs(entries []entry, fits []bool) {
	if b.briefLimit == 0 {
		return
	}
	room := b.briefLimit
	for i := range entries {
		if !fits[i] {
			room -= b.measure(entries[i].brief)
		}
		if room < 0 {
			entries[i].brief = ""
		}
	}
}

// maxDescription is the limit of the Agent Skills specification, to which a view holds the agents that need it.
const maxDescription = 1024

// cut shortens a description to so many characters, and reports whether it had to.
func cut(description string, limit int) (string, bool) {
	if len(description) <= limit || utf8.RuneCountInString(description) <= limit {
		return description, false
	}
	return string([]rune(description)[:limit-1]) + "…", true
}

// declaredName is the name in a skill's front matter, which may differ from its folder's.
func declaredName(skill manifest.Skill) string { return cmp.Or(skill.Heading.Name, skill.Name) }

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

// schemaBytes is what a server's tools take when each is sent whole, with prefix before its name.
func schemaBytes(prefix string, size activity.ToolSize) int {
	const frame = len(`{"name":"","description":"","input_schema":},`)
	return size.Count*(frame+len(prefix)) + size.Names + size.Definitions
}

var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;").Replace
