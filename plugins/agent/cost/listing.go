package cost

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var listings = map[agent.Name]*listing{
	agent.Claude:   &claudeListing,
	agent.Codex:    &codexListing,
	agent.Copilot:  &copilotListing,
	agent.OpenCode: &openCodeListing,
	agent.Gemini:   &geminiListing,
	agent.Qwen:     &qwenListing,
	agent.Pi:       &piListing,
}

// A listing is how an agent tells its model of plugins at the start of a session, under its default
// settings and with its default model.
type listing struct {
	// Each of these returns the text for one thing, or nothing if the model does not hear of it.
	// They are nil for a kind that it never hears of.
	skill    func(from origin, skill manifest.Skill) entry
	command  func(from origin, command view.Prompt) entry
	subagent func(from origin, subagent view.Prompt) string
	// server returns the bytes for one server, in a session that has so many tools from all servers.
	server func(plugin, server string, size activity.ToolSize, allTools int) int

	// fit returns the entries that the agent lists, each with the form that its budget has room for.
	// It is nil if there is no budget.
	fit func(home string, entries []entry) []entry
}

// An origin is the plugin that something comes from. It is zero for a skill of the user's own.
type origin struct {
	plugin   string
	home     string // the agent's
	root     string // of its view
	spec     *view.Spec
	commands []view.Prompt
}

// qualify puts the plugin's name before another.
func (o origin) qualify(name string) string {
	if o.plugin == "" {
		return name
	}
	return o.plugin + ":" + name
}

// An entry is a skill or a command in an agent's list. The zero value is one that is not listed.
type entry struct {
	name      string // as it is listed
	full      string
	brief     string // what stands for it past the budget
	shortened bool   // full lacks the end of its description
	// For an agent that lists paths: the folder that it searched, and the skill's file.
	root, file string

	plugin  string
	label   string // what its user calls it
	command bool

	form     form
	overhead int // bytes that are sent for it outside the list
}

// A form is how much of an entry is sent.
type form int

const (
	inFull form = iota
	nameOnly
	leftOut
)

// cut shortens a description to so many characters, and reports whether it had to.
func cut(description string, limit int) (string, bool) {
	if len(description) <= limit || utf8.RuneCountInString(description) <= limit {
		return description, false
	}
	return string([]rune(description)[:limit-1]) + "…", true
}

// declaredName is the name in a skill's front matter, which may differ from its folder's.
func declaredName(skill manifest.Skill) string { return cmp.Or(skill.Heading.Name, skill.Name) }

func sortByName(entries []entry) {
	sortBy(entries, func(e *entry) string { return e.name }, strings.Compare)
}

// sortBy is a stable sort that works out each key once, and moves each entry once: they are large, and there may be thousands.
func sortBy[K any](entries []entry, key func(*entry) K, compare func(a, b K) int) {
	type keyed struct {
		key   K
		index int
	}
	order := make([]keyed, len(entries))
	for i := range entries {
		order[i] = keyed{key(&entries[i]), i}
	}
	slices.SortFunc(order, func(a, b keyed) int { return cmp.Or(compare(a.key, b.key), a.index-b.index) })
	unsorted := slices.Clone(entries)
	for i, next := range order {
		entries[i] = unsorted[next.index]
	}
}

// schemaBytes is what a server's tools take when each is sent whole, with prefix before its name.
func schemaBytes(prefix string, size activity.ToolSize) int {
	const frame = len(`{"name":"","description":"","input_schema":},`)
	return size.Count*(frame+len(prefix)) + size.Names + size.Definitions
}

var escapeXML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;").Replace
