package hook

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// The decisions, in the words that Claude, Gemini and Qwen share.
const (
	block = "block"
	ask   = "ask"
	allow = "allow"
)

// A verdict is a hook's output.
type verdict struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	Continue      *bool  `json:"continue,omitempty"`
	StopReason    string `json:"stopReason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
	Specific      struct {
		Event            string          `json:"hookEventName,omitempty"`
		Permission       string          `json:"permissionDecision,omitempty"`
		PermissionReason string          `json:"permissionDecisionReason,omitempty"`
		Decision         json.RawMessage `json:"decision,omitempty"` // of a PermissionRequest
		Context          string          `json:"additionalContext,omitempty"`
		UpdatedInput     rawjson.Fields  `json:"updatedInput,omitempty"`
		ToolInput        rawjson.Fields  `json:"tool_input,omitempty"` // Gemini's word for UpdatedInput
	} `json:"hookSpecificOutput,omitzero"`
}

// parseVerdict reads the output of a handler that succeeded. The result has its decision at the top.
func parseVerdict(event string, output []byte) verdict {
	var v verdict
	var lifted struct{ AdditionalContext, PermissionDecision, PermissionDecisionReason string } // as Copilot has them
	if json.Unmarshal(output, new(rawjson.Fields)) != nil {
		if takesPlainText(event) {
			v.Specific.Context = string(output)
		}
		return v
	}
	// A field of the wrong type must not cost a guard its decision.
	_ = json.Unmarshal(output, &v)
	_ = json.Unmarshal(output, &lifted)
	v.Specific.Context = cmp.Or(v.Specific.Context, lifted.AdditionalContext)
	v.Reason = cmp.Or(v.Specific.PermissionReason, lifted.PermissionDecisionReason, v.Reason)
	v.Decision = cmp.Or(v.Specific.Permission, lifted.PermissionDecision, v.Decision)
	if v.Decision == "deny" {
		v.Decision = block
	}
	return v
}

// takesPlainText reports whether Claude gives the model an output that is no JSON.
func takesPlainText(event string) bool { return event == "SessionStart" || event == "UserPromptSubmit" }

var strictness = map[string]int{allow: 1, ask: 2, block: 3}

// add merges another handler's verdict: the strictest decision holds, and all texts are kept.
func (v *verdict) add(other verdict) {
	if strictness[other.Decision] > strictness[v.Decision] {
		v.Decision = other.Decision
		v.Reason = ""
	}
	if other.Decision == v.Decision {
		v.Reason = lines(v.Reason, other.Reason)
	}
	if other.Continue != nil && !*other.Continue {
		v.Continue = other.Continue
		v.StopReason = lines(v.StopReason, other.StopReason)
	}
	v.SystemMessage = lines(v.SystemMessage, other.SystemMessage)
	v.Specific.Context = lines(v.Specific.Context, other.Specific.Context)
	if other.Specific.UpdatedInput != nil {
		v.Specific.UpdatedInput = other.Specific.UpdatedInput
	}
	if other.Specific.Decision != nil {
		v.Specific.Decision = other.Specific.Decision
	}
}

func lines(a, b string) string { return strings.TrimSpace(a + "\n" + b) }

// forAgent says each thing in every place where one of the agents looks for it.
func (v verdict) forAgent(event string, tool Tool) verdict {
	if v.Decision == block {
		v.Reason = cmp.Or(v.Reason, "a plugin's hook has blocked this")
	}
	switch {
	case event == postToolUse && v.Decision == block: // Claude keeps the result, where others would hide it
		v.Specific.Context = lines(v.Specific.Context, v.Reason)
		v.Decision = ""
		v.Reason = ""
	case event == preToolUse:
		v.Specific.Permission = strings.Replace(v.Decision, block, "deny", 1)
		v.Specific.PermissionReason = v.Reason
	}
	if v.Specific.UpdatedInput != nil {
		v.Specific.UpdatedInput = tool.ownArgs(v.Specific.UpdatedInput)
		v.Specific.ToolInput = v.Specific.UpdatedInput
	}
	v.Specific.Event = event
	return v
}
