package hook

import (
	"strconv"
	"strings"
	"testing"
)

func TestTextForTheModelMovesToTheTopLevel(t *testing.T) {
	for _, c := range []struct{ event, command, want string }{
		{"SessionStart", "echo rules", `{"additionalContext":"rules"}`},
		{"Stop", "echo chatter", "chatter"},
		{"PostToolUse", `echo '{"hookSpecificOutput":{"additionalContext":"x"}}'`, `{"additionalContext":"x","hookSpecificOutput":{"additionalContext":"x"}}`},
		{"SessionStart", `echo '{"additionalContext": "own"}'`, `{"additionalContext": "own"}`},
		{"SessionStart", "echo failure; exit 2", "failure"},
		{"", "echo $KEY; cat", "secret\ninput"},
	} {
		var out strings.Builder
		code, err := Run{Command: c.command, Context: c.event, Env: []string{"KEY=secret"}, Stdin: strings.NewReader("input"), Stdout: &out}.Do(t.Context())
		if got := strings.TrimSpace(out.String()); err != nil || got != c.want || (code == 2) != strings.HasSuffix(c.command, "exit 2") {
			t.Errorf("%s printed %q and gave %d, %v", c.command, got, code, err)
		}
	}
}

func TestARuleFiltersToolCalls(t *testing.T) {
	bash := func(command string) string {
		return `{"tool_name": "Bash", "tool_input": {"command": ` + strconv.Quote(command) + `}}`
	}
	for _, c := range []struct {
		rule, input string
		want        bool
	}{
		{"Bash(git push*)", bash("git push -f"), true},
		{"Bash(git push *)", bash("make && A=1 git push"), true},
		{"Bash(git push:*)", bash("echo $(git push origin)"), true},
		{"Bash(git push*)", bash("git status"), false},
		{"Bash(ls)", bash("lsof"), false},
		{"Bash", bash("ls"), true},
		{"Edit(*.go)", bash("ls"), false},
		{"Edit(src/**/*.go)", `{"tool_name": "edit", "tool_input": {"path": "/repo/src/a.go"}}`, true},
		{"Edit(*.go)", `{"tool_name": "Write", "tool_input": {"file_path": "a.md"}}`, false},
		{"Edit(*.go)", `{"tool_name": "apply_patch", "tool_input": {"command": "a patch"}}`, true},
		{"Bash(ls)", "not JSON", true},
	} {
		if got := applies(c.rule, []byte(c.input)); got != c.want {
			t.Errorf("%s applies to %s: %t", c.rule, c.input, got)
		}
	}
}
