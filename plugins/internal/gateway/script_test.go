package gateway

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const (
	quirkVariable = "GATEWAY_TEST_SERVER"
	toolsFile     = "tools.jsonl"
	journalFile   = "journal.jsonl"
	brokenFile    = "broken" // while it exists, the server crashes at start
	scriptSecret  = "sk-acme-0123456789"
)

// What the scripted server does out of the ordinary.
const (
	plain          = "plain" // it refuses the probe, as an old server should
	ignoresProbe   = "ignores the probe"
	diesOnProbe    = "dies on the probe"
	diesAfterProbe = "dies on the message after the probe"
	stateless      = "takes the probe"
	crashes        = "crashes at start"
	channel        = "is a channel"
	hangs          = "never answers"
)

func TestMain(m *testing.M) {
	if quirk := os.Getenv(quirkVariable); quirk != "" {
		os.Exit(serveScript(quirk))
	}
	m.Run()
}

// serveScript is a server that keeps a journal of every line it reads. It lists
// one tool a page. A call returns its params, after it has done what they say.
func serveScript(quirk string) (exitCode int) {
	journal, err := os.OpenFile(journalFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	_, statErr := os.Stat(brokenFile)
	if err != nil || quirk == crashes || statErr == nil {
		fmt.Fprintln(os.Stderr, "error: DATABASE_URL is not set")
		return 1
	}
	fmt.Fprintln(journal, "pid", os.Getpid())
	fmt.Println("Acme server 1.0 is listening")
	probed := false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Fprintln(journal, lines.Text())
		m, _ := jsonrpc.Parse(lines.Bytes())
		reply := func(result string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", m.ID, result) }
		if probed && quirk == diesAfterProbe {
			return 1
		}
		switch {
		case !m.IsRequest() || quirk == hangs:
		case m.Method == mcpclient.MethodDiscover:
			probed = true
			switch quirk {
			case diesOnProbe:
				return 1
			case stateless:
				reply(`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
			case plain:
				fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`+"\n", m.ID)
			}
		case m.Method == mcpclient.MethodInitialize && quirk == channel:
			reply(`{"protocolVersion":"2025-06-18","capabilities":{"experimental":{"claude/channel":{}}},"serverInfo":{"name":"acme"}}`)
		case m.Method == mcpclient.MethodInitialize:
			reply(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"acme","version":"1"}}`)
		case m.Method == mcpclient.MethodListTools:
			reply(toolPage(len(m.Params.Text("cursor"))))
		case m.Method == mcpclient.MethodCallTool:
			arguments := m.Params.Child("arguments")
			if emit := arguments.Get("emit"); emit != nil {
				fmt.Println(string(emit))
			}
			if code := arguments.Get("exit"); code != nil {
				fmt.Fprintln(os.Stderr, "panic: out of disk")
				return rawjson.As[int](code)
			}
			if size := rawjson.As[int](arguments.Get("pad")); size > 0 {
				reply(`{"content":[],"pad":"` + strings.Repeat("x", size) + `"}`)
				continue
			}
			if arguments.Get("complain") != nil {
				fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":1,"message":"the key %s is wrong"}}`+"\n", m.ID, scriptSecret)
				continue
			}
			if arguments.Get("freeze") != nil {
				time.Sleep(time.Hour)
			}
			if result := arguments.Get("result"); result != nil && m.Params.Get("requestState") == nil {
				reply(string(result))
			} else if arguments.Get("hang") == nil {
				reply(fmt.Sprintf(`{"content":[],"echo":%s}`, m.Fields.Get("params")))
			}
		case m.Method == mcpclient.MethodListen && m.Params.Get("hang") != nil:
		default:
			reply(`{}`)
		}
	}
	return 0
}

func toolPage(page int) string {
	data, _ := os.ReadFile(toolsFile)
	tools := strings.Split(string(data), "\n")
	if page == len(tools)-1 {
		return fmt.Sprintf(`{"tools":[%s]}`, tools[page])
	}
	return fmt.Sprintf(`{"tools":[%s],"nextCursor":%q}`, tools[page], strings.Repeat("+", page+1))
}
