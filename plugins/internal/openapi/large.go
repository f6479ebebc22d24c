package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/fault"
)

// maxListed is how many operations an agent gets as tools of their own. More would fill
// a model's context, and can make an agent refuse every prompt.
const maxListed = 100

// The tools that stand in for the operations of a large API.
const (
	searchTool   = "search_operations"
	describeTool = "describe_operation"
	readTool     = "call_read_operation"
	writeTool    = "call_write_operation"
)

const searchPage = 20

// IsLarge reports whether agents get StandIns in place of the operations.
func (s *Service) IsLarge() bool { return len(s.Operations) > maxListed }

// StandIns are the definitions of the tools that search, describe and call the operations.
// Reads are apart from writes, so that an agent can be allowed the one and not the other.
func (s *Service) StandIns() []json.RawMessage {
	const (
		operation = `"operation":{"type":"string","description":"The operation's name, as ` + searchTool + ` gives it."}`
		search    = `{"type":"object","properties":{"query":{"type":"string","description":"A few words, such as \"list issues\". With none, all are listed."},` +
			`"offset":{"type":"integer","minimum":0,"description":"How many results to skip."}}}`
		describe = `{"type":"object","properties":{` + operation + `},"required":["operation"]}`
		call     = `{"type":"object","properties":{` + operation + `,"arguments":{"type":"object","additionalProperties":true,` +
			`"description":"The operation's arguments, as ` + describeTool + ` gives their schema."}},"required":["operation"]}`
	)
	define := func(name, schema string, readOnly bool, description string) json.RawMessage {
		return json.RawMessage(jsonText(newTool(name, description, json.RawMessage(schema), "", readOnly)))
	}
	return []json.RawMessage{
		define(searchTool, search, true, fmt.Sprintf("Finds operations among the %d of the %s API. Start here.", len(s.Operations), s.Name)),
		define(describeTool, describe, true, "Gives the description and the arguments of an operation of the "+s.Name+" API."),
		define(readTool, call, true, "Calls an operation of the "+s.Name+" API that only reads."),
		define(writeTool, call, false, "Calls an operation of the "+s.Name+" API that may change something."),
	}
}

// standInArguments are those of any of the four.
type standInArguments struct {
	Query     string          `json:"query"`
	Offset    uint            `json:"offset"`
	Operation string          `json:"operation"`
	Arguments json.RawMessage `json:"arguments"`
}

// readStandInArguments refuses an unknown name, which is most likely an operation's argument that would be lost.
func readStandInArguments(arguments json.RawMessage) (given standInArguments, err error) {
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(string(arguments), "{}")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return given, fault.Invalid.Errorf("invalid arguments: %w; an operation's own go inside `arguments`", err)
	}
	return given, nil
}

// Unwrap returns the call that an agent's call stands for: that of an operation, or else itself.
func (s *Service) Unwrap(tool string, arguments json.RawMessage) (string, json.RawMessage, error) {
	if tool != readTool && tool != writeTool {
		return tool, arguments, nil
	}
	given, err := readStandInArguments(arguments)
	if err != nil {
		return "", nil, err
	}
	op, err := s.summary(given.Operation)
	if err != nil {
		return "", nil, err
	}
	if tool == readTool && !op.ReadOnly {
		return "", nil, fault.Invalid.Errorf("%s may change something, so it is called with %s", op.Name, writeTool)
	}
	if len(given.Arguments) == 0 {
		given.Arguments = json.RawMessage("{}")
	}
	return op.Name, given.Arguments, nil
}

func (s *Service) describe(arguments json.RawMessage) (mcp.Content, error) {
	given, err := readStandInArguments(arguments)
	if err != nil {
		return nil, err
	}
	op, err := s.operation(given.Operation)
	if err != nil {
		return nil, err
	}
	caller := writeTool
	if op.ReadOnly {
		caller = readTool
	}
	text := fmt.Sprintf("%s (%s %s), called with %s\n\n%s\n\nArguments: %s", op.Name, op.Method, op.Path, caller, op.Description, op.InputSchema)
	return &mcp.TextContent{Text: text}, nil
}

type searchResult struct {
	line  string
	score float64
}

func (s *Service) search(arguments json.RawMessage) (mcp.Content, error) {
	given, err := readStandInArguments(arguments)
	if err != nil {
		return nil, err
	}
	definitions, err := s.Definitions()
	if err != nil {
		return nil, err
	}
	query := searchWords(given.Query)
	var results []searchResult
	err = definitions.all(func(op *Operation) {
		if score := op.score(query); score > 0 || len(query) == 0 {
			results = append(results, searchResult{line: op.searchLine(), score: score})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(results, func(a, b searchResult) int { return cmp.Compare(b.score, a.score) })

	start := int(min(given.Offset, uint(len(results))))
	end := min(start+searchPage, len(results))
	lines := []string{fmt.Sprintf("%d of %d operations match.", len(results), len(s.Operations))}
	for _, result := range results[start:end] {
		lines = append(lines, result.line)
	}
	if end < len(results) {
		lines = append(lines, fmt.Sprintf("For more, search again with offset %d.", end))
	}
	return &mcp.TextContent{Text: strings.Join(lines, "\n")}, nil
}

func (o *Operation) searchLine() string {
	kind := "write"
	if o.ReadOnly {
		kind = "read"
	}
	return fmt.Sprintf("%s (%s, %s %s): %s", o.Name, kind, o.Method, o.Path, o.firstLine())
}

// searchWords drops a plural's s, so that "issues" finds "issue".
func searchWords(query string) []string {
	list := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range list {
		if len(word) > 3 {
			list[i] = strings.TrimSuffix(word, "s")
		}
	}
	return list
}

// score counts the words that an operation has, those of its heading most.
// Of two with the same words, the one with the shorter heading is the more general, and comes first.
func (o *Operation) score(query []string) (score float64) {
	heading := strings.ToLower(o.Name + " " + o.Method + " " + o.Path + " " + o.firstLine())
	description := strings.ToLower(o.Description)
	for _, word := range query {
		switch {
		case strings.Contains(heading, word):
			score += 3
		case strings.Contains(description, word):
			score++
		}
	}
	if score == 0 {
		return 0
	}
	return score + 1/float64(len(heading))
}
