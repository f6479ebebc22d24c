// Package history reads what agents have noted of the use of plugins. It keeps only names and times.
package history

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/agent"
)

// records lacks OpenCode, whose sessions lie in an SQLite database.
var records = map[agent.Name]record{
	agent.Claude:  claudeUses,
	agent.Codex:   codexUses,
	agent.Copilot: copilotUses,
	agent.Gemini:  geminiUses,
	agent.Qwen:    qwenUses,
	agent.Pi:      piUses,
}

// A record is where an agent notes what its sessions used. The zero value is that of an agent whose record is unknown.
type record struct {
	read func(ctx context.Context, home agent.Home, h *History)
	// tellsCalls is set if it says whose tools were called, which counts where those do not pass the gateway.
	tellsCalls bool
	// skillsOnly is set if it does not say whose commands and subagents were used.
	skillsOnly bool
}

// Tally is how often something was used, and when last.
type Tally struct {
	Count int
	Last  time.Time
}

// Plus returns the tally of both.
func (t Tally) Plus(other Tally) Tally {
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
	t.Count += other.Count
	return t
}

// History is what an agent has noted of the use of plugins, by their names in the agent.
type History struct {
	// Prompts are the uses of skills, commands and subagents.
	Prompts map[string]Tally
	// Calls are of tools, or are a count that includes those. The gateway's log may hold them too.
	Calls map[string]Tally
	// TellsCalls is set if Calls holds every call.
	TellsCalls bool
	// SkillsOnly is set if Prompts lacks commands and subagents.
	SkillsOnly bool

	gap   error
	gapAt time.Time       // when what could not be read was last written
	seen  map[string]bool // the ids of the uses so far
}

// Read reads the record of the agent with this home.
func Read(ctx context.Context, home agent.Home) *History {
	record := records[home.Agent]
	h := &History{Prompts: map[string]Tally{}, Calls: map[string]Tally{}, TellsCalls: record.tellsCalls, SkillsOnly: record.skillsOnly, seen: map[string]bool{}}
	if record.read == nil {
		h.noteGap(fmt.Errorf("plugrack cannot read %s's record of use", home.Agent.Title()), time.Now())
		return h
	}
	record.read(ctx, home, h)
	return h
}

// Gap says why the record may lack uses after a time, if it may.
func (h *History) Gap(since time.Time) error {
	if h.gapAt.Before(since) {
		return nil
	}
	return h.gap
}

func (h *History) noteGap(err error, written time.Time) {
	if h.gap == nil || written.After(h.gapAt) {
		h.gap = err
		h.gapAt = written
	}
}

// add counts a use, unless it has its id already: a forked session starts with a copy of its parent's lines.
func (h *History) add(to map[string]Tally, plugin, id string, at time.Time) {
	if plugin == "" || id != "" && h.seen[plugin+" "+id] {
		return
	}
	h.seen[plugin+" "+id] = true
	plugin = strings.Clone(plugin) // or it would hold on to its whole line
	to[plugin] = to[plugin].Plus(Tally{1, at})
}

// pluginOf returns the plugin in a name such as plugin:skill, or "".
func pluginOf(name string) string {
	if plugin, _, found := strings.Cut(name, ":"); found {
		return plugin
	}
	return ""
}
