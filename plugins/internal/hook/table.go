package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Claude Code's events that are treated apart.
const (
	preToolUse  = "PreToolUse"
	postToolUse = "PostToolUse"
)

// A Table is one plugin's hooks, for an agent that cannot run Claude Code's. The agent reports an event,
// and gets one verdict; each handler sees the event as Claude would have put it.
type Table struct {
	Root, Data string
	Tools      Tools
	Handlers   map[string][]Handler // by Claude's event
}

// Handler is one command of a Table.
type Handler struct {
	Matcher string `json:",omitempty"`
	If      string `json:",omitempty"`
	Command string
	Timeout time.Duration
}

// subjects holds the field of its input that an event's matchers are for, where that is no tool.
var subjects = map[string]string{
	"SessionStart": "source", "SessionEnd": "reason", "Notification": "notification_type",
	"PreCompact": "trigger", "PostCompact": "trigger", "SubagentStart": "agent_type", "SubagentStop": "agent_type",
}

// Dispatch runs the handlers of an event side by side, and returns their verdict as JSON.
func (t Table) Dispatch(ctx context.Context, event string, input []byte, env []string) ([]byte, error) {
	fields := rawjson.Fields{}
	if err := json.Unmarshal(input, &fields); err != nil || fields == nil {
		return nil, fmt.Errorf("the agent's input for %s is no JSON object", event)
	}
	tool, names := t.translate(event, fields)
	input, _ = json.Marshal(fields) // it holds valid JSON only
	env = slices.Concat(env, []string{
		"CLAUDE_PLUGIN_ROOT=" + t.Root, "CLAUDE_PLUGIN_DATA=" + t.Data, "PLUGIN_ROOT=" + t.Root, "PLUGIN_DATA=" + t.Data,
		"CLAUDE_PROJECT_DIR=" + cmp.Or(os.Getenv("GEMINI_PROJECT_DIR"), fields.Text("cwd")),
	})
	handlers := slices.DeleteFunc(slices.Clone(t.Handlers[event]), func(h Handler) bool { return !h.matches(names) })
	var merged verdict
	for _, v := range parallel.Map(handlers, func(h Handler) verdict { return h.run(ctx, event, input, env) }) {
		merged.add(v)
	}
	return json.Marshal(merged.forAgent(event, tool))
}

// translate puts an event's fields in Claude's terms, and returns the names that a matcher may go by.
func (t Table) translate(event string, fields rawjson.Fields) (Tool, []string) {
	fields.Set("hook_event_name", event)
	if fields.Text("notification_type") == "ToolPermission" {
		fields.Set("notification_type", "permission_prompt")
	}
	if answer, ok := fields["prompt_response"]; ok {
		fields["last_assistant_message"] = answer
	}
	name := fields.Text("tool_name")
	if name == "" {
		return Tool{}, strings.Fields(fields.Text(subjects[event]))
	}
	tool := t.Tools.find(name)
	fields.Set("tool_name", tool.Claude[0])
	var args rawjson.Fields
	if json.Unmarshal(fields["tool_input"], &args) == nil {
		fields.Set("tool_input", tool.claudeArgs(args, fields.Text("cwd")))
	}
	return tool, append([]string{name}, tool.Claude...)
}

// matches follows Claude: a list of plain names must fit exactly, and anything else is a regular expression.
func (h Handler) matches(names []string) bool {
	if h.Matcher == "" || h.Matcher == "*" || len(names) == 0 {
		return true
	}
	expression := h.Matcher
	if matches(`^[\w|, -]+$`, expression) {
		// Some agents turn the hyphens in a tool's name into underscores.
		expression = "^(" + strings.NewReplacer(",", "|", " ", "", "-", "[-_]").Replace(expression) + ")$"
	}
	return slices.ContainsFunc(names, func(name string) bool { return matches(expression, name) })
}

func (h Handler) run(ctx context.Context, event string, input []byte, env []string) verdict {
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	code, err := Run{Command: h.Command, Env: env, If: h.If, Detached: true, Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr}.Do(ctx)
	said := strings.TrimSpace(stderr.String())
	switch {
	case err != nil || ctx.Err() != nil:
		return verdict{SystemMessage: fmt.Sprintf("a %s hook failed: %v", event, cmp.Or(ctx.Err(), err))}
	case code == 2:
		return verdict{Decision: block, Reason: said}
	case code != 0:
		return verdict{SystemMessage: fmt.Sprintf("a %s hook exited with %d: %s", event, code, said)}
	}
	return parseVerdict(event, bytes.TrimSpace(stdout.Bytes()))
}
