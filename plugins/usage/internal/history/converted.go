package history

import (
	"encoding/json"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/manifest"
)

var geminiUses = record{
	read: sessionFiles[geminiLine]{
		dirs:    []string{"tmp"},
		pattern: "session-*.json*",
		opening: `"sessionId"`,
		marks:   []string{"<activated_skill"},
		note:    noteGeminiLine,
	}.read,
	skillsOnly: true,
}

type geminiLine struct {
	ID        string
	ToolCalls []struct {
		ID, Name  string
		Timestamp time.Time
		Result    json.RawMessage
	}
}

// geminiSkillPath finds the extension in the list of a skill's files, which ends its text.
var geminiSkillPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<available_resources>.*?/extensions/([\w.-]+)/`)
})

func noteGeminiLine(line geminiLine, h *History) {
	for _, call := range line.ToolCalls {
		if match := geminiSkillPath().FindSubmatch(call.Result); match != nil && call.Name == "activate_skill" {
			h.add(h.Prompts, string(match[1]), line.ID+call.ID, call.Timestamp)
		}
	}
}

var qwenUses = record{
	read: sessionFiles[qwenLine]{
		dirs:    []string{"usage_record.jsonl"},
		pattern: "*",
		opening: `"sessionId"`,
		marks:   []string{`"skills"`},
		oneKind: true,
		note:    noteQwenLine,
	}.read,
	skillsOnly: true,
}

// A qwenLine sums up a session that has ended.
type qwenLine struct {
	Timestamp int64
	Skills    struct {
		ByName map[string]struct{ Count int }
	}
}

func noteQwenLine(line qwenLine, h *History) {
	for name, skill := range line.Skills.ByName {
		if plugin := pluginOf(name); plugin != "" && skill.Count > 0 {
			h.Prompts[plugin] = h.Prompts[plugin].Plus(Tally{skill.Count, time.UnixMilli(line.Timestamp)})
		}
	}
}

var piUses = record{
	read: sessionFiles[piLine]{
		dirs:    []string{"sessions"},
		pattern: "*.jsonl",
		opening: `"session"`,
		marks:   []string{manifest.SkillFile},
		note:    notePiLine,
	}.read,
	skillsOnly: true,
}

type piLine struct {
	ID        string
	Timestamp time.Time
	Message   struct {
		Role    string
		Content []struct {
			Text      string
			Arguments struct{ Path, Command string }
		}
	}
}

var piSkillPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/views/([\w.-]+)-[0-9a-f]+/[^\s"']*SKILL\.md`)
})

// notePiLine finds a skill's file in the model's call that reads it, or in the message in which the user named it.
func notePiLine(line piLine, h *History) {
	for _, part := range line.Message.Content {
		text := part.Arguments.Path + part.Arguments.Command
		if line.Message.Role == "user" {
			text = part.Text
		}
		if match := piSkillPath().FindStringSubmatch(text); match != nil {
			h.add(h.Prompts, match[1], fmt.Sprint(line.ID, line.Timestamp.UnixMilli()), line.Timestamp)
		}
	}
}
