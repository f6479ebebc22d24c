package gateway

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// validate refuses a message that some server could read as another call than the gateway does.
func validate(m jsonrpc.Message) error {
	if err := m.Fields.Unambiguous("id", "method", "params"); err != nil || m.IsResponse() {
		return err
	}
	switch {
	case m.Method == "" || strings.ContainsFunc(m.Method, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		return errors.New("the method is not a name")
	case !strings.EqualFold(m.Method, mcpclient.MethodCallTool):
		return nil
	case m.Method != mcpclient.MethodCallTool:
		return fmt.Errorf("the method %q must be spelt %q", m.Method, mcpclient.MethodCallTool)
	case !m.HasID():
		return errors.New("a tool call needs an id")
	}
	if err := m.Params.Unambiguous("name", "arguments", "requestState", "inputResponses"); err != nil {
		return err
	}
	if name := m.Params.Text("name"); name == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a tool call needs the name of a tool")
	}
	return nil
}
