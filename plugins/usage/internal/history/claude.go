package history

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

// Claude keeps one count for each plugin, of its skills, commands, subagents, tool calls and hooks together.
var claudeUses = record{read: readClaudeUses, tellsCalls: true}

func readClaudeUses(_ context.Context, home agent.Home, h *History) {
	type state struct {
		PluginUsage map[string]struct {
			UsageCount int
			LastUsedAt int64
		}
	}
	path := agent.ClaudeStateFile(home)
	file, err := conffile.Read[state](path)
	if err == nil && file.PluginUsage == nil {
		err = fmt.Errorf("there are no counts in %s", path)
	}
	if err != nil {
		h.noteGap(err, time.Now())
		return
	}
	for id, usage := range file.PluginUsage {
		// With no use, the time is when it first saw the plugin.
		if name, _, _ := strings.Cut(id, "@"); usage.UsageCount > 0 {
			h.Calls[name] = h.Calls[name].Plus(Tally{usage.UsageCount, time.UnixMilli(usage.LastUsedAt)})
		}
	}
}
