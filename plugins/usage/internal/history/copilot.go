package history

import (
	"time"
)

var copilotUses = record{
	read: sessionFiles[copilotLine]{
		dirs:    []string{"session-state"},
		pattern: "events.jsonl",
		opening: `"session.`,
		marks:   []string{`"skill.invoked"`, `"subagent.s`},
		note:    noteCopilotLine,
	}.read,
}

type copilotLine struct {
	Type, ID, AgentID string
	Timestamp         time.Time
	Data              struct{ PluginName, AgentName string }
}

func noteCopilotLine(line copilotLine, h *History) {
	switch {
	case line.Type == "skill.invoked":
		h.add(h.Prompts, line.Data.PluginName, line.ID, line.Timestamp)
	// One that the model starts is also selected, under an id. With none, the user chose it for the session.
	case line.Type == "subagent.started", line.Type == "subagent.selected" && line.AgentID == "":
		h.add(h.Prompts, pluginOf(line.Data.AgentName), line.ID, line.Timestamp)
	}
}
