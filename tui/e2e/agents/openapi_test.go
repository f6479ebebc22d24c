package agents

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestAnAPIOf1200OperationsLeavesEachAgentAnswering(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "got ", r.Method, " ", r.URL) }))
	t.Cleanup(host.Close)
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			h.write("things.yaml", harness.LargeAPI(host.URL, 1200))
			h.OK("install", "--yes", filepath.Join(h.Home, "things.yaml"))
			h.OK("agent", "connect", a.name, "--yes")

			var standIns []string
			for _, name := range []string{"search_operations", "call_read_operation", "call_write_operation"} {
				standIns = append(standIns, a.toolName("things", "api", name))
			}
			run := h.startAllowing(a, standIns...)
			defer run.finish()
			if run.has("getThing0") {
				t.Errorf("the model is offered %d tools", len(run.tools))
			}
			harness.Contains(t, run.call(call{tool: "search_operations", args: args{"query": "thing599"}}), "getThing599 (read", "deleteThing599 (write")
			onThing := func(operation string) args { return args{"operation": operation, "arguments": args{"id": "7"}} }
			harness.Contains(t, run.call(call{tool: "call_read_operation", args: onThing("getThing599")}), "got GET /things599/7")
			harness.Contains(t, run.call(call{tool: "call_write_operation", args: onThing("deleteThing599")}), "got DELETE /things599/7")
		})
	}
}
