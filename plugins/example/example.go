// Package example is the MCP server of the built-in example marketplace: a notepad in the
// plugin's data folder. It lets a new user see a server load with nothing else installed.
package example

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve speaks MCP on in and out until in ends. It finds its folder in
// its plugin's data folder, and signs each note with NOTES_AUTHOR if that is set.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	data := cmp.Or(os.Getenv("PLUGIN_DATA"), os.Getenv("CLAUDE_PLUGIN_DATA"))
	if data == "" {
		return errors.New("PLUGIN_DATA is not set; this server is started by the example plugin: plugrack marketplace add example")
	}
	pad := notepad{file: filepath.Join(data, "notes.txt"), author: os.Getenv("NOTES_AUTHOR")}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "list_notes",
		Description: "List the saved notes, oldest first.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, pad.list)
	mcp.AddTool(server, &mcp.Tool{Name: "add_note", Description: "Save a note."}, pad.add)
	return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// notepad keeps a note on each line of its file.
type notepad struct{ file, author string }

type note struct {
	Text string `json:"text" jsonschema:"what to remember"`
}

type notes struct {
	Notes []string `json:"notes"`
}

func (n notepad) list(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, notes, error) {
	saved := notes{Notes: []string{}}
	text, err := os.ReadFile(n.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, saved, nil
	}
	for line := range strings.Lines(string(text)) {
		saved.Notes = append(saved.Notes, strings.TrimSpace(line))
	}
	return nil, saved, err
}

func (n notepad) add(_ context.Context, _ *mcp.CallToolRequest, given note) (*mcp.CallToolResult, note, error) {
	if strings.TrimSpace(given.Text) == "" {
		return nil, note{}, errors.New("the note is empty")
	}
	if n.author != "" {
		given.Text += " (" + n.author + ")"
	}
	saved := note{Text: strings.Join(strings.Fields(given.Text), " ")}
	// Appending keeps every note when two agents write at once.
	f, err := os.OpenFile(n.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, note{}, err
	}
	_, err = f.WriteString(saved.Text + "\n")
	return nil, saved, errors.Join(err, f.Close())
}
