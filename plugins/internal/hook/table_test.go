package hook

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestDispatchSpeaksClaudeToTheHookAndAnswersForAll(t *testing.T) {
	tools := Tools{BuiltIn: map[string]Tool{
		"edit": Like("Edit").With("path", "file_path").With("newText", "new_string"),
	}}
	const edit = `{"cwd": "/shop", "tool_name": "edit", "tool_input": {"path": "a.go", "edits": [{"newText": "eval"}]}}`
	type outcome struct{ Decision, Reason, Permission, Context, Path string }
	for name, c := range map[string]struct {
		event, input string
		handlers     []Handler
		want         outcome
	}{
		"arguments": {preToolUse, edit, []Handler{{Matcher: "Edit|Write", Command: `grep -q '"file_path":"/shop/a.go","new_string":"eval"' && exit 2`}},
			outcome{Decision: block, Reason: "a plugin's hook has blocked this", Permission: "deny"}},
		"a name must fit whole": {preToolUse, edit, []Handler{{Matcher: "Ed", Command: "exit 2"}}, outcome{}},
		"a server's tool": {preToolUse, `{"tool_name": "db_drop_all"}`, []Handler{{Matcher: "mcp__db__.*", Command: "echo no >&2; exit 2"}},
			outcome{Decision: block, Reason: "no", Permission: "deny"}},
		"the strictest holds": {preToolUse, edit, []Handler{
			{Command: `echo '{"hookSpecificOutput": {"permissionDecision": "allow", "permissionDecisionReason": "yes"}}'`},
			{Command: `echo '{"continue": "odd", "hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "sure?"}}'`},
			{Command: "exit 1"},
		}, outcome{Decision: ask, Reason: "sure?", Permission: ask}},
		"new arguments":     {preToolUse, edit, []Handler{{Command: `echo '{"hookSpecificOutput": {"updatedInput": {"file_path": "/b"}}}'`}}, outcome{Path: "/b"}},
		"a result is kept":  {postToolUse, edit, []Handler{{Command: "echo lint >&2; exit 2"}}, outcome{Context: "lint"}},
		"plain text":        {"SessionStart", `{"source": "clear"}`, []Handler{{Matcher: "startup|clear", Command: "echo $CLAUDE_PLUGIN_ROOT"}}, outcome{Context: "/root"}},
		"another source":    {"SessionStart", `{"source": "resume"}`, []Handler{{Matcher: "startup", Command: "echo hi"}}, outcome{}},
		"one that overruns": {preToolUse, edit, []Handler{{Command: "exec sleep 60", Timeout: time.Millisecond}}, outcome{}},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range c.handlers {
				if c.handlers[i].Timeout == 0 {
					c.handlers[i].Timeout = time.Minute
				}
			}
			table := Table{Root: "/root", Tools: tools, Handlers: map[string][]Handler{c.event: c.handlers}}
			output, err := table.Dispatch(t.Context(), c.event, []byte(c.input), nil)
			var v verdict
			if err != nil || json.Unmarshal(output, &v) != nil {
				t.Fatal(err, string(output))
			}
			got := outcome{v.Decision, v.Reason, v.Specific.Permission, v.Specific.Context, v.Specific.ToolInput.Text("path")}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAHookThatIsStoppedTakesItsChildrenAlong(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	table := Table{Root: "/root", Handlers: map[string][]Handler{"Stop": {{Command: `sleep 60 >"$PIPE"; echo done`, Timeout: time.Minute}}}}
	ctx, stop := context.WithCancel(t.Context())
	var dispatch sync.WaitGroup
	defer dispatch.Wait()
	defer stop()
	dispatch.Go(func() { _, _ = table.Dispatch(ctx, "Stop", []byte("{}"), []string{"PIPE=" + pipe}) })
	child, err := os.Open(pipe) // returns once the child runs
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	stop()
	_ = child.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.ReadAll(child); err != nil {
		t.Error("the child still runs:", err)
	}
}
