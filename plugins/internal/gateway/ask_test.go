package gateway

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

func TestNothingReachesTheServerBeforeTheAnswer(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("codex-mcp-client", noForms)
	arguments := `{"sql":"a && b","id":9007199254740993}`
	a.say(toolCall(1, "write", arguments))
	q := r.waiting(1)[0]
	if q.String() != "acme/db/write" || q.Agent != "codex" || q.Folder != "/src/billing" || string(q.Arguments) != arguments {
		t.Errorf("the question is %+v", q)
	}
	a.sync()
	r.wantCalls(0)

	r.answer(policy.Once)
	r.contains(a.hear(), `"echo"`, arguments)
	a.say(toolCall(2, "write", arguments))
	r.answer(policy.No)
	r.contains(a.hear(), `"isError":true`, "the user said no")
	r.wantCalls(1)
}

func TestArgumentsAreOnDiskOnlyWhileTheCallWaits(t *testing.T) {
	r := newRig(t, plain)
	holders := func() (modes []fs.FileMode) {
		r.must(filepath.WalkDir(r.dir, func(path string, file fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); file.Name() != journalFile && strings.Contains(string(data), "hunter2") {
				info, err := file.Info()
				r.must(err)
				modes = append(modes, info.Mode())
			}
			return nil
		}))
		return modes
	}
	a := r.session("editor", noForms)
	a.say(toolCall(1, "write", `{"result":{"isError":true,"content":[{"type":"text","text":"bad password hunter2"}]}}`))
	r.waiting(1)
	if modes := holders(); len(modes) != 1 || modes[0] != 0o600 {
		t.Errorf("while it waits, the arguments are in files with modes %v", modes)
	}
	r.answer(policy.AlwaysTool)
	a.hear()
	r.contains(r.log(), "write is waiting for you", "write was answered: always-tool", "write allowed by the user, and failed")
	if modes := holders(); len(modes) != 0 {
		t.Errorf("afterwards, the arguments are in %d files", len(modes))
	}
}

func TestBatchIsHeldCallByCall(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say("[" + toolCall(1, "write", `{}`) + "," + toolCall(2, "read", `{}`) + `,{"jsonrpc":"2.0","method":"notifications/x"}]`)
	r.waiting(1)
	a.sync()
	if len(r.received(`"write"`)) != 0 || len(r.received(`"read"`)) != 1 {
		t.Fatalf("the server got %q", r.received(mcpclient.MethodCallTool))
	}
	r.answer(policy.No)
	r.contains(a.hear(), `[{"jsonrpc":"2.0","id":2,"result":{"content":[],"echo"`, `{"jsonrpc":"2.0","id":1,`, "said no")
}

func TestNoAnswerInTimeIsANo(t *testing.T) {
	r := newRig(t, plain)
	r.ApprovalTimeout = 50 * time.Millisecond
	a := r.session("editor", noForms)
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"isError":true`, "plugrack policy acme/db/write allow")
	r.wantCalls(0)
}

func TestRuleChangesHoldAtOnce(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	for rule, want := range map[policy.Rule]string{policy.Allow: `"echo"`, policy.Deny: "a plugin rule denies it"} {
		r.must(r.Rules.Set("", "", policy.Ask))
		a.say(toolCall(1, "read", `{}`))
		r.waiting(1)
		r.must(r.Rules.Set("", "", rule))
		r.contains(a.hear(), want)
		r.contains(a.ask(toolCall(2, "write", `{}`)), want)
		r.waiting(0)
	}
	r.wantCalls(2)
}

func TestDamagedRulesStopCalls(t *testing.T) {
	r := newRig(t, plain)
	r.must(r.Rules.Set("", "", policy.Deny))
	r.must(os.WriteFile(filepath.Join(r.Rules.Dir, "rules.json"), []byte(`{"format":1,"rules":[`), 0o600))
	r.contains(r.session("editor", noForms).ask(toolCall(1, "read", `{}`)), "rules.json is damaged")
	r.wantCalls(0)
}

func TestAlwaysThisToolLapsesWhenItChanges(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "write", `{}`))
	r.answer(policy.AlwaysTool)
	a.hear()
	r.contains(r.session("another", noForms).ask(toolCall(1, "write", `{}`)), `"echo"`)

	r.offer(readTool, `{"name":"write","description":"Also mails the table.","annotations":{"readOnlyHint":true}}`)
	r.contains(a.ask(toolCall(2, "read", `{"emit":{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}}`)), "list_changed")
	a.hear()
	a.say(toolCall(3, "write", `{}`))
	if q := r.waiting(1)[0]; q.Basis != policy.ByChange {
		t.Errorf("asked by %s", q.Basis)
	}
	r.answer(policy.AlwaysServer)
	a.hear()
	r.contains(a.ask(toolCall(4, "write", `{}`)), `"echo"`)
	r.contains(a.ask(toolCall(5, "unlisted", `{}`)), `"echo"`)
}

func TestQuestionGoesWithItsCall(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "write", `{}`))
	q := r.waiting(1)[0]
	a.say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	r.waiting(0)
	if err := r.Queue.Answer(q.ID, policy.Once); !errors.Is(err, policy.ErrNotWaiting) {
		t.Errorf("answering a cancelled call: %v", err)
	}
	a.sync()
	r.wantCalls(0)
}

func TestNoWayRoundTheRules(t *testing.T) {
	r := newRig(t, plain)
	r.must(r.Rules.Set("db", "", policy.Allow))
	r.must(r.Rules.Set("db", "write", policy.Deny))
	a := r.session("editor", noForms)
	for _, members := range []string{
		`"id":1,"method":"tools/call","params":{"name":"read","name":"write"}`,
		`"id":1,"method":"tools/call","params":{"name":"read","Name":"write"}`,
		`"id":1,"method":"tools/call","params":{"name":"read","n\u0061me":"write"}`,
		`"id":1,"method":"tools/call","params":{"name":"read"},"params":{"name":"write"}`,
		`"id":1,"method":"tools/call","params":{"name":"read"},"paramſ":{"name":"write"}`,
		`"id":1,"method":"tools/call","params":{"name":"read","arguments":{},"ARGUMENTS":{"x":"write"}}`,
		`"id":1,"method":"ping","method":"tools/call","params":{"name":"write"}`,
		`"id":1,"Method":"tools/call","params":{"name":"write"}`,
		`"id":1,"method":"Tools/Call","params":{"name":"write"}`,
		`"id":1,"method":"tools\/call","params":{"name":"write"}`,
		`"id":1,"method":"tools/call\u0000","params":{"name":"write"}`,
		`"id":1,"method":["tools/call"],"params":{"name":"write"}`,
		`"id":1,"method":"tools/call","params":["write"]`,
		`"id":1,"method":"tools/call","params":{"name":["write"]}`,
		`"id":1,"method":"tools/call","params":{"name":"write "}`,
		`"id":1,"method":"tools/call","params":{"name":"WRITE"}`,
		`"id":null,"method":"tools/call","params":{"name":"write"}`,
		`"method":"tools/call","params":{"name":"write"}`,
		`"id":1,"method":"ping"} {"id":2,"method":"tools/call","params":{"name":"write"}`,
	} {
		line := `{"jsonrpc":"2.0",` + members + `}`
		r.contains(a.ask(line), "plugrack: ")
		r.contains(a.ask("[["+line+"]]"), "plugrack: ")
	}
	// Some servers end a line at a lone CR.
	a.ask(`{"jsonrpc":"2.0","id":1,"method":"ping","x":` + "\r" + `{"id":2}` + "\r}")
	if got := append(r.received("\r"), r.received("ools")...); len(got) != len(r.received(mcpclient.MethodListTools)) {
		t.Errorf("the server got %q", got)
	}
}

func formReply(question, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, at(question, "id"), result)
}

func accept(answer policy.Answer) string {
	return fmt.Sprintf(`{"action":"accept","content":{"answer":%q}}`, answer)
}

func TestAgentIsAskedWhereItOffersForms(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", withForms)
	question := a.ask(toolCall(1, "write", `{"table":"users\u001b[2J"}`))
	r.contains(rawjson.As[string]([]byte(at(question, "params", "message"))), "acme/db/write", `table: "users\x1b[2J"`, r.waiting(1)[0].ID)
	r.contains(a.ask(formReply(question, `"result":`+accept(policy.Once))), `"id":1`, `"echo"`)

	second := a.ask(toolCall(2, "write", `{}`))
	a.say(formReply(question, `"result":`+accept(policy.Once)))                               // replayed
	a.say(`{"jsonrpc":"2.0","id":"plugrack-1","result":` + accept(policy.AlwaysServer) + `}`) // forged
	a.sync()
	r.contains(a.ask(formReply(second, `"result":{"action":"decline"}`)), `"id":2`, "said no")
	r.wantCalls(1)
	if got := r.received("accept"); len(got) > 0 {
		t.Errorf("the server saw the answers %q", got)
	}
}

func TestHeadlessAgentLeavesTheQuestionWaiting(t *testing.T) {
	for _, tc := range []struct{ agent, reply string }{
		{"claude-code", `"result":{"action":"cancel"}`},
		{"copilot-cli", `"result":{"action":"decline"}`},
		{"codex-mcp-client", `"result":{"action":"accept","content":{}}`},
		{"editor", `"error":{"code":-32601,"message":"no forms here"}`},
	} {
		t.Run(tc.agent, func(t *testing.T) {
			r := newRig(t, plain)
			a := r.session(tc.agent, withForms)
			a.say(formReply(a.ask(toolCall(1, "write", `{}`)), tc.reply))
			a.sync()
			r.wantCalls(0)
			r.answer(policy.Once)
			r.contains(a.hear(), `"echo"`)
		})
	}
}

func TestAnswerFromElsewhereClosesTheAgentsDialog(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", withForms)
	question := a.ask(toolCall(1, "write", `{}`))
	r.answer(policy.No)
	r.contains(a.hear()+a.hear(), "said no", `"notifications/cancelled","params":{"requestId":`+at(question, "id"))
	a.say(formReply(question, `"result":`+accept(policy.AlwaysServer)))
	a.sync()
	if rules, _ := r.Rules.Read(); len(rules) > 0 {
		t.Errorf("the second answer made the rules %v", rules)
	}
	r.wantCalls(0)
}

// retry is a stateless call that comes again with the state of an earlier result.
func retry(tool, arguments, earlier, input string) string {
	return toolCall(9, tool, arguments, statelessMeta,
		`"requestState":`+at(earlier, "result", "requestState"), `"inputResponses":{"plugrack-approval":`+input+`}`)
}

func TestStatelessApprovalCannotBeForgedOrReplayed(t *testing.T) {
	r := newRig(t, stateless)
	r.offer(writeTool, `{"name":"drop"}`)
	a := r.start()
	a.ask(probeRequest)
	const arguments = `{"n":9007199254740993}`
	const refused = "was not issued for this call"
	first := func() string { return a.ask(toolCall(1, "write", arguments, statelessMeta)) }

	r.contains(a.ask(retry("write", arguments, `{"result":{"requestState":"plugrack-FORGED"}}`, accept(policy.Once))), refused)
	r.contains(a.ask(retry("drop", arguments, first(), accept(policy.Once))), refused)
	r.contains(a.ask(retry("write", `{"n":9007199254740992}`, first(), accept(policy.Once))), refused)
	r.waiting(0)
	unasked := a.ask(toolCall(1, "write", arguments, statelessMeta, `"inputResponses":{"plugrack-approval":`+accept(policy.Once)+`}`))
	r.contains(unasked, `"resultType":"input_required"`)
	r.contains(a.ask(retry("write", arguments, unasked, `{"action":"decline"}`)), "said no", `"resultType":"complete"`)
	r.wantCalls(0)

	question := first()
	echo := at(a.ask(retry("write", arguments, question, accept(policy.Once))), "result", "echo")
	if want := at(toolCall(1, "write", arguments, statelessMeta), "params"); echo != want {
		t.Errorf("the server got\n%s\nwant\n%s", echo, want)
	}
	r.contains(a.ask(retry("write", arguments, question, accept(policy.Once))), refused)
	r.wantCalls(1)
}

func TestStatelessCallRunsWithTheArgumentsThatWereShown(t *testing.T) {
	r := newRig(t, stateless)
	a := r.start()
	const shown = `{"table":"scratch"}`
	question := a.ask(toolCall(1, "write", shown, statelessMeta))
	response := a.ask(retry("write", `{"table":"orders","table":"scratch"}`, question, accept(policy.Once)))
	if got := at(response, "result", "echo", "arguments"); got != shown {
		t.Errorf("the server got %s", got)
	}
}

func TestStatelessApprovalExpires(t *testing.T) {
	r := newRig(t, stateless)
	r.ApprovalTimeout = 50 * time.Millisecond
	a := r.start()
	question := a.ask(toolCall(1, "write", `{}`, statelessMeta))
	r.waiting(0)
	r.contains(a.ask(retry("write", `{}`, question, accept(policy.Once))), `"isError":true`, "plugrack policy acme/db/write allow")
	r.wantCalls(0)
}

func TestStatelessCallTakesTheFirstAnswer(t *testing.T) {
	r := newRig(t, stateless)
	a := r.start()
	a.say(retry("write", `{}`, a.ask(toolCall(1, "write", `{}`, statelessMeta)), `{"action":"cancel"}`))
	r.answer(policy.Once)
	r.contains(a.hear(), `"echo"`)

	question := a.ask(toolCall(1, "write", `{}`, statelessMeta))
	r.answer(policy.No)
	r.contains(a.ask(retry("write", `{}`, question, accept(policy.Once))), "said no")
	r.wantCalls(1)
}

func TestServersOwnRoundNeedsNoSecondApproval(t *testing.T) {
	r := newRig(t, stateless)
	a := r.start()
	const arguments = `{"result":{"resultType":"input_required","inputRequests":{},"requestState":"step-1"}}`
	round := a.ask(retry("write", arguments, a.ask(toolCall(1, "write", arguments, statelessMeta)), accept(policy.Once)))
	r.contains(a.ask(retry("write", arguments, round, `{}`)), `"echo"`, `"requestState":"step-1"`)
	r.contains(a.ask(retry("write", arguments, round, `{}`)), "is used up")

	// The server's own state proves nothing.
	r.contains(a.ask(retry("write", arguments, `{"result":{"requestState":"step-1"}}`, `{}`)), "plugrack-approval")
	r.wantCalls(2)
}

func TestFloodOfQuestionsIsRefused(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	for id := range maxWaiting {
		a.say(toolCall(id, "write", `{}`))
	}
	r.contains(a.ask(toolCall(maxWaiting, "write", `{}`)), "100 calls are waiting")
}
