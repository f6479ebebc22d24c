package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/words"
)

// hookEvents are the events at which each vendor's agent runs hooks.
var hookEvents = map[Format][]string{
	FormatClaude: strings.Fields(`
		PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied
		SessionStart SessionEnd Setup UserPromptSubmit UserPromptExpansion Notification MessageDisplay Stop StopFailure
		SubagentStart SubagentStop TeammateIdle TaskCreated TaskCompleted PreCompact PostCompact PreModelSwitch PostModelSwitch
		Elicitation ElicitationResult ConfigChange InstructionsLoaded WorktreeCreate WorktreeRemove CwdChanged FileChanged DirectoryAdded`),
	FormatCodex: strings.Fields(`
		PreToolUse PostToolUse PermissionRequest SessionStart SessionEnd UserPromptSubmit Stop Interrupt
		SubagentStart SubagentStop PreCompact PostCompact`),
	FormatCopilot: strings.Fields(`
		PreToolUse PostToolUse PostToolUseFailure PermissionRequest SessionStart SessionEnd UserPromptSubmit Notification Stop
		SubagentStart SubagentStop PreCompact ErrorOccurred
		preToolUse postToolUse postToolUseFailure preMcpToolCall permissionRequest sessionStart sessionEnd userPromptSubmitted
		userPromptTransformed notification agentStop subagentStart subagentStop preCompact errorOccurred`),
	FormatGemini: strings.Fields(`
		BeforeTool AfterTool BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection SessionStart SessionEnd Notification PreCompress`),
	FormatCursor: strings.Fields(`
		preToolUse postToolUse postToolUseFailure sessionStart sessionEnd beforeSubmitPrompt stop subagentStart subagentStop preCompact
		beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
		beforeTabFileRead afterTabFileEdit afterAgentResponse afterAgentThought`),
}

// HasEvent reports whether the agent of this format runs hooks at an event.
func (f Format) HasEvent(event string) bool { return slices.Contains(hookEvents[f], event) }

// LacksEvent reports whether the agent of this format is known to run no hooks at an event.
func (f Format) LacksEvent(event string) bool { return hookEvents[f] != nil && !f.HasEvent(event) }

// IsEvent reports whether any agent runs hooks at an event.
func IsEvent(event string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(hookEvents)), func(f Format) bool { return f.HasEvent(event) })
}

// nearestEvent prefers the dialect that the first letter shows.
func nearestEvent(event string) string {
	if event >= "a" {
		if near := words.Nearest(event, slices.DeleteFunc(slices.Clone(hookEvents[FormatCopilot]), func(e string) bool { return e < "a" })); near != "" {
			return near
		}
	}
	return words.Nearest(event, hookEvents[FormatClaude])
}

// HookEvents returns the object that maps events to their hooks, in a hooks file or a manifest's field.
func HookEvents(config textfile.Value) textfile.Value { return unwrap(config, "hooks") }

// checkEvents only warns, since an agent may be newer than this list.
func (l *loader) checkEvents(file string, config textfile.Value) {
	for event, hooks := range HookEvents(config).Members() {
		if hooks.Kind() != textfile.List || event == "modules" || IsEvent(event) {
			continue
		}
		if near := nearestEvent(event); near != "" {
			l.report(SeverityWarning, CodeMisspeltEvent, placeOf(file, hooks), "no agent has the hook event %.80q, so these hooks never run; did you mean %q?", event, near)
		} else {
			l.report(SeverityWarning, CodeUnknownEvent, placeOf(file, hooks), "no agent has the hook event %.80q, so these hooks never run; use one such as PreToolUse", event)
		}
	}
}
