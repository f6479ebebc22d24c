package gateway

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

const overTheLimit = "over the limit of 64 MiB"

func TestAgentsMessageOverTheLimitEndsTheGateway(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.sync()
	// Blanks cost nothing to parse, and count like any other byte.
	ping := `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	r.contains(a.ask(ping+strings.Repeat(" ", mcpclient.MaxMessage-len(ping+"\n"))), `"id":1,"result"`)

	// The message has no end, so the refusal cannot have waited for one.
	go func() {
		_, _ = io.WriteString(a.in, toolCall(2, "read", `{}`)+strings.Repeat(" ", mcpclient.MaxMessage+1<<20))
	}()
	r.contains(a.hear(), `"error"`, overTheLimit)
	r.contains(fmt.Sprint(a.wait()), overTheLimit)
	r.contains(r.log(), overTheLimit)
	r.wantCalls(0)
	if r.serverRuns() {
		t.Error("the server still runs")
	}
}

func TestServersMessageOverTheLimitFailsTheCall(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	r.contains(a.ask(toolCall(1, "read", fmt.Sprintf(`{"pad":%d}`, mcpclient.MaxMessage))), `"id":1,"error"`, overTheLimit)
	r.contains(fmt.Sprint(a.wait()), overTheLimit)
	r.contains(r.state().Error, overTheLimit)
	if r.serverRuns() {
		t.Error("the server still runs")
	}
}
