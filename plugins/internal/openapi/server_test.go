package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

func snapshotOf(paths string) *Snapshot {
	return &Snapshot{Document: []byte(documentHead + "paths: {" + paths + "}"), Origin: Origin{DocumentFile: "acme.yaml"}}
}

// newService also returns how often the definitions have been asked for.
func newService(t *testing.T, paths string) (*Service, *int) {
	t.Helper()
	api, file, err := snapshotOf(paths).Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	reads := new(int)
	definitions := func() (Definitions, error) {
		*reads++
		return Definitions{fstest.MapFS{ConvertedFile: {Data: file}}}, nil
	}
	return &Service{Name: "acme", Instructions: "Be brief.", Operations: api.Operations, Definitions: definitions, Client: serve(t, echo)}, reads
}

func connect(t *testing.T, s *Service, revision string) *mcp.ClientSession {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	if _, err := s.Server().Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func callTool(t *testing.T, session *mcp.ClientSession, name, arguments string) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestServerReadsDefinitionsOnlyWhenToolsAreWanted(t *testing.T) {
	for _, revision := range []string{"2025-06-18", "2026-07-28"} {
		service, reads := newService(t, "/a: {put: {operationId: read_write}, get: {operationId: read}}")
		session := connect(t, service, revision)
		if got := session.InitializeResult().Instructions; got != "Be brief." || *reads != 0 {
			t.Errorf("after the handshake: instructions %q, %d reads", got, *reads)
		}
		if got := callTool(t, session, "read", "{}"); got != "GET /v1/a" {
			t.Errorf("call: %s", got)
		}
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: searchTool}); err == nil {
			t.Error("an unknown tool was called")
		}
		list, err := session.ListTools(t.Context(), nil)
		if err != nil || len(list.Tools) != 2 || list.Tools[0].Annotations.ReadOnlyHint || !list.Tools[1].Annotations.ReadOnlyHint {
			t.Errorf("list: %+v, %v", list, err)
		}
	}
}

func largePaths(fillers int) string {
	paths := `'/issues/{n}/comments': {get: {operationId: listComments, summary: List issue comments}},
		/issues: {get: {operationId: listIssues, summary: List issues, parameters: [{name: state, in: query}]}, post: {operationId: search_operations, summary: Open an issue}}`
	for i := range fillers {
		paths += fmt.Sprintf(", /things/%d: {get: {}}", i)
	}
	return paths
}

func TestALargeAPIIsSearchedAndDescribed(t *testing.T) {
	if small, _ := newService(t, largePaths(maxListed-3)); small.IsLarge() {
		t.Errorf("%d operations are many", len(small.Operations))
	}
	service, _ := newService(t, largePaths(maxListed-2))
	var standIns []toolschema.Tool
	if err := json.Unmarshal([]byte(jsonText(service.StandIns())), &standIns); err != nil || portabletest.Check(standIns) != nil || !service.IsLarge() {
		t.Fatalf("%v, %v", err, portabletest.Check(standIns))
	}
	session := connect(t, service, "")
	for _, tc := range []struct{ tool, arguments, want string }{
		{searchTool, `{"query":"List the issues"}`, "\nlistIssues (read, GET /issues): List issues\nlistComments (read, "},
		{searchTool, `{"query":"open"}`, "1 of 101 operations match.\nsearch_operations_2 (write, POST /issues)"},
		{searchTool, `{}`, "search again with offset 20."},
		{searchTool, `{"offset":100}`, "101 of 101 operations match.\nget_things_97 "},
		{describeTool, `{"operation":"listIssues"}`, readTool + "\n\nList issues\n\n" + `Arguments: {"type":"object","properties":{"state":{}}}`},
		{describeTool, `{"operation":"listIsues"}`, `did you mean "listIssues"`},
		{"listIssues", `{"state":"open"}`, "GET /v1/issues?state=open"},
	} {
		if got := callTool(t, session, tc.tool, tc.arguments); !strings.Contains(got, tc.want) {
			t.Errorf("%s %s:\n%s\nwant %s", tc.tool, tc.arguments, got, tc.want)
		}
	}
}

func TestAStandInCallsOnlyWhatItMay(t *testing.T) {
	service, _ := newService(t, largePaths(maxListed))
	name, arguments, err := service.Unwrap(readTool, json.RawMessage(`{"operation":"listIssues","arguments":{"n":9007199254740993}}`))
	if err != nil || name != "listIssues" || string(arguments) != `{"n":9007199254740993}` {
		t.Errorf("got %s %s, %v", name, arguments, err)
	}
	for arguments, want := range map[string]error{
		`{"operation":"search_operations_2"}`:       fault.Invalid,
		`{"operation":"listIssues","state":"open"}`: fault.Invalid,
		`{"operation":"call_write_operation"}`:      fault.Unknown,
	} {
		if _, _, err := service.Unwrap(readTool, json.RawMessage(arguments)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", arguments, err, want)
		}
	}
}

func TestAConversionIsReusedOnlyIfWholeAndOfTheSameFiles(t *testing.T) {
	_, file, err := snapshotOf(plainGet).Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		paths  string
		stored []byte
		reused bool
	}{
		"the same":         {plainGet, file, true},
		"another document": {"/a: {get: {}}", file, false},
		"cut short":        {plainGet, file[:len(file)-5], false},
		"empty":            {plainGet, nil, false},
	} {
		api, made, err := snapshotOf(tc.paths).Load(fstest.MapFS{ConvertedFile: {Data: tc.stored}})
		if err != nil || len(api.Operations) != 1 || tc.reused != (made == nil) {
			t.Errorf("%s: got %+v, %d bytes, %v", name, api, len(made), err)
		}
	}
}
