package gateway

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

const (
	answerField = "answer"
	inputKey    = jsonrpc.OwnPrefix + "approval"

	// An agent's dialog has little room; the queue has the arguments in full.
	maxFormFields = 20
	maxFormValue  = 500
)

// The field is required and has no default: a headless agent accepts a form that asks for nothing.
const answerSchema = `{"type":"object","required":["` + answerField + `"],"properties":{"` + answerField + `":{` +
	`"type":"string","title":"Allow this call?",` +
	`"enum":["once","always-tool","always-server","no"],` +
	`"enumNames":["Allow once","Always allow this tool","Always allow this server","No"]}}}`

// form is the elicitation that asks for an approval.
func form(a policy.Approval) rawjson.Object {
	var text strings.Builder
	fmt.Fprintf(&text, "plugrack: allow %s?\n", visible(a.String()))
	if a.Basis == policy.ByChange {
		text.WriteString("This tool has changed since you allowed it.\n")
	}
	fields := a.Fields()
	for i, field := range fields {
		if i == maxFormFields {
			fmt.Fprintf(&text, "  and %d more arguments\n", len(fields)-i)
			break
		}
		fmt.Fprintf(&text, "  %s: %s\n", visible(field.Name), visible(field.Value))
	}
	fmt.Fprintf(&text, "It also waits as %s; %s", a.ID, fault.ListApprovals.Of().Command())
	return rawjson.Object{{Key: "message", Value: rawjson.Encode(text.String())}, {Key: "requestedSchema", Value: json.RawMessage(answerSchema)}}
}

// visible keeps foreign text to one line that hides nothing and says where it is cut.
func visible(text string) string {
	var cut string
	if len(text) > maxFormValue {
		cut = fmt.Sprintf("... (cut; %d bytes in all)", len(text))
		text = strings.ToValidUTF8(text[:maxFormValue], "")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		text = strconv.Quote(text)
	}
	return text + cut
}

// inputRequired is the stateless revision's way to ask: the call ends, and comes again with the answer.
func inputRequired(a policy.Approval, state string) json.RawMessage {
	request := rawjson.Object{{Key: "method", Value: rawjson.Encode(mcpclient.MethodElicit)}, {Key: "params", Value: form(a).With("mode", rawjson.Encode("form")).JSON()}}
	return rawjson.Object{
		{Key: "resultType", Value: rawjson.Encode("input_required")},
		{Key: "inputRequests", Value: rawjson.Object{{Key: inputKey, Value: request.JSON()}}.JSON()},
		{Key: "requestState", Value: rawjson.Encode(state)},
	}.JSON()
}
