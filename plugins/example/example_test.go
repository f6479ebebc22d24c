package example_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/example"
)

// call starts a server for one call, and returns the text of its result.
func call(t *testing.T, tool, arguments string) string {
	t.Helper()
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	go func() { out.CloseWithError(example.Serve(t.Context(), in, out)) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: replies, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestNotesOutliveTheServer(t *testing.T) {
	data := t.TempDir()
	t.Setenv("PLUGIN_DATA", data)
	t.Setenv("NOTES_AUTHOR", "Acme")
	for _, step := range [][3]string{
		{"list_notes", `{}`, `{"notes":[]}`},
		{"add_note", `{"text":" "}`, "the note is empty"},
		{"add_note", `{"text":"ship\nit"}`, `{"text":"ship it (Acme)"}`},
		{"list_notes", `{}`, `{"notes":["ship it (Acme)"]}`},
	} {
		if got := call(t, step[0], step[1]); got != step[2] {
			t.Errorf("%s %s: got %s", step[0], step[1], got)
		}
	}
	if _, err := os.Stat(filepath.Join(data, "notes.txt")); err != nil {
		t.Error(err)
	}
}

func TestServerNeedsItsPlugin(t *testing.T) {
	t.Setenv("PLUGIN_DATA", "")
	if err := example.Serve(t.Context(), strings.NewReader(""), io.Discard); err == nil || !strings.Contains(err.Error(), "PLUGIN_DATA") {
		t.Errorf("got %v", err)
	}
}
