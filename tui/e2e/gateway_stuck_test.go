package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// freezingServer stops reading in the middle of a large call, and then writes its pid to the file that $1 names.
const freezingServer = `answer() {
	read -r line
	id=$(printf %s "$line" | sed -n 's/.*"id": *\([^,}]*\).*/\1/p')
	printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"
}
answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"db","version":"1"}}'
read -r initialized
answer '{"tools":[{"name":"read","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}'
head -c 100000 >/dev/null
echo $$ >"$1"
exec tail -f /dev/null
`

func TestDisableStopsAServerWithACallStuckInItsPipe(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	dir := harness.WriteFiles(t, t.TempDir(), map[string]string{"serve": freezingServer})
	pidFile := filepath.Join(dir, "pid")
	installAcme(u, fmt.Sprintf(`{"db": {"command": "sh", "args": [%q, %q]}}`, filepath.Join(dir, "serve"), pidFile))
	c := shakeHands(t, u.Command("mcp", "run", "acme", "db"))
	harness.Contains(t, c.list(), `"read"`)
	c.call("read", fmt.Sprintf(`{"text": %q}`, strings.Repeat("x", 4<<20)))
	var pid int
	harness.WaitFor(t, "the server to stop reading", func() bool {
		text, _ := os.ReadFile(pidFile)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})

	u.OK("disable", "acme")
	harness.WaitFor(t, "the server to end", func() bool { return syscall.Kill(pid, 0) != nil })
	harness.Contains(t, c.receive(), "disabled")
}
