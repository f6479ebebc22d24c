package history

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/manifest"
)

var codexUses = record{
	read: sessionFiles[codexLine]{
		dirs:    []string{"sessions", "archived_sessions"},
		pattern: "rollout-*.jsonl*", // so that a compressed one shows as a gap
		opening: `"session_meta"`,
		marks:   []string{`"agent_role"`, "<skill>", manifest.SkillFile, `"pluginId"`},
		note:    noteCodexLine,
	}.read,
	tellsCalls: true,
}

type codexLine struct {
	Timestamp time.Time
	Type      string
	Payload   struct {
		Type, ID         string
		CallID           string `json:"call_id"`
		AgentRole        string `json:"agent_role"`
		Arguments, Input string
		Content          []struct{ Text string }
		Item             struct{ Type, PluginID string }
	}
}

// codexSkillPath finds a skill's file in a view, or in a plugin that Codex has installed itself.
var codexSkillPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`plugins/cache/(?:views/([\w.-]+)-[0-9a-f]+|[\w.-]+/([\w.-]+))/[^\s"']*SKILL\.md`)
})

func noteCodexLine(line codexLine, h *History) {
	payload := line.Payload
	switch {
	case line.Type == "session_meta":
		h.add(h.Prompts, pluginOf(payload.AgentRole), payload.ID, line.Timestamp)
	case payload.Type == "item_completed" && payload.Item.Type == "McpToolCall":
		plugin, _, _ := strings.Cut(payload.Item.PluginID, "@")
		h.add(h.Calls, plugin, "", line.Timestamp)
	case payload.Type == "message" && len(payload.Content) > 0: // the user named the skill
		if name, found := strings.CutPrefix(payload.Content[0].Text, "<skill>\n<name>"); found {
			name, _, _ = strings.Cut(name, "<")
			h.add(h.Prompts, pluginOf(name), payload.ID, line.Timestamp)
		}
	case payload.Type == "function_call" || payload.Type == "custom_tool_call": // the model reads the skill's file
		for _, match := range codexSkillPath().FindAllStringSubmatch(payload.Arguments+payload.Input, -1) {
			h.add(h.Prompts, match[1]+match[2], payload.ID+payload.CallID, line.Timestamp)
		}
	}
}
