package mcptest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Mode is how a child server behaves.
type Mode string

// The modes. Each serves as Good does, but for what it names.
const (
	Good         Mode = "good"
	Crash        Mode = "crash"          // writes CrashMessage to stderr and exits 3
	Hang         Mode = "hang"           // never answers, and ignores both its closed input and SIGTERM
	Banner       Mode = "banner"         // first prints text, and JSON that is no message, on stdout
	Old          Mode = "old"            // answers server/discover with "method not found"
	IgnoreProbe  Mode = "ignore-probe"   // never answers server/discover
	DieOnProbe   Mode = "die-on-probe"   // exits 1 on server/discover
	NewOnly      Mode = "new-only"       // refuses initialize
	QuitOnHello  Mode = "quit-on-hello"  // refuses initialize, and then exits
	Flood        Mode = "flood"          // first writes FloodLines lines to stderr
	Grandchild   Mode = "grandchild"     // starts a process in mode Hang, which holds its pipes
	Slow         Mode = "slow"           // takes SlowStart to start
	LeakAndCrash Mode = "leak-and-crash" // writes its arguments and environment to stderr and exits 3
)

// What the modes do, for tests to look for.
const (
	CrashMessage = "error: DATABASE_URL is not set"
	FloodLines   = 50_000
	SlowStart    = 200 * time.Millisecond
)

// PIDFileVariable names a file to which each child, and grandchild, appends its process id.
const PIDFileVariable = "MCPTEST_PID_FILE"

const marker = "mcptest-server"

// A test binary that imports this package becomes a server when Command runs it.
// Were that left to TestMain, a package that forgot would run its tests again in every child.
func init() {
	if len(os.Args) > 2 && os.Args[1] == marker {
		// Not os.Exit, which lingers for a second under the race detector.
		syscall.Exit(serve(Mode(os.Args[2])))
	}
}

// Command returns the program and arguments that start a stdio server.
func Command(mode Mode) (program string, args []string) {
	program, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return program, []string{marker, string(mode)}
}

// Config returns a .mcp.json with a stdio server for each name.
func Config(servers map[string]Mode) string {
	type entry struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	entries := map[string]entry{}
	for name, mode := range servers {
		program, args := Command(mode)
		entries[name] = entry{program, args}
	}
	data, _ := json.Marshal(map[string]map[string]entry{"mcpServers": entries}) // strings always encode
	return string(data)
}

// PIDs returns the process ids in a file that PIDFileVariable named.
func PIDs(file string) []int {
	data, _ := os.ReadFile(file) // no file, no process yet
	var pids []int
	for field := range strings.FieldsSeq(string(data)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Alive reports whether a process runs. A zombie, which a container may never reap, does not.
func Alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // only Linux has it
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(stat, []byte(") Z "))
}

func serve(mode Mode) (exitCode int) {
	if mode == Hang {
		signal.Ignore(syscall.SIGTERM)
	}
	if f, err := os.OpenFile(os.Getenv(PIDFileVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintln(f, os.Getpid())
		_ = f.Close()
	}
	switch mode {
	case Crash:
		fmt.Fprintf(os.Stderr, "starting up\n%s\n    at main (server.js:1:1)\n", CrashMessage)
		return 3
	case LeakAndCrash:
		fmt.Fprintf(os.Stderr, "%s\nerror: bad arguments %s\n", strings.Join(os.Environ(), "\n"), os.Args[3:])
		return 3
	case Hang:
		time.Sleep(10 * time.Minute)
		return 1
	case Banner:
		fmt.Fprint(os.Stdout, "Acme server 1.0 is listening\r\n\n{\"level\":\"info\"}\n")
	case Flood:
		fmt.Fprint(os.Stderr, strings.Repeat("still warming up the cache\n", FloodLines))
	case Slow:
		time.Sleep(SlowStart)
	case Grandchild:
		program, args := Command(Hang)
		cmd := exec.CommandContext(context.Background(), program, args...)
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		if cmd.Start() != nil {
			return 1
		}
	default:
	}
	input, screened := io.Pipe()
	go screen(mode, screened)
	if err := NewServer().Run(context.Background(), &mcp.IOTransport{Reader: input, Writer: os.Stdout}); err != nil {
		return 1
	}
	return 0
}

// screen keeps from the SDK the handshake that a mode does not know.
func screen(mode Mode, to io.WriteCloser) {
	defer to.Close()
	for r := bufio.NewReader(os.Stdin); ; {
		line, err := r.ReadBytes('\n')
		if err != nil {
			return
		}
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(line, &request) // the SDK judges the rest
		probe := request.Method == "server/discover"
		switch {
		case probe && mode == IgnoreProbe:
		case probe && mode == DieOnProbe:
			syscall.Exit(1)
		case probe && mode == Old, request.Method == "initialize" && (mode == NewOnly || mode == QuitOnHello):
			fmt.Fprintf(os.Stdout, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"method not found"}}`+"\n", request.ID)
			if mode == QuitOnHello {
				syscall.Exit(1)
			}
		default:
			_, _ = to.Write(line)
		}
	}
}
