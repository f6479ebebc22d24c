package manifest

import (
	"encoding/json"
	"errors"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Inspection is a front matter as its author wrote it.
type Inspection struct {
	// Fields hold each value's JSON type and its line. They are nil if the front matter cannot be read.
	Fields map[string]textfile.Value
	Faults []*textfile.Error
}

// InspectFrontMatter reads the front matter of a skill, a command or a subagent, and keeps its faults.
func InspectFrontMatter(text []byte) Inspection {
	var s skillText
	found, _, err := s.readFrontMatter(text)
	if err != nil {
		fault, ok := errors.AsType[*textfile.Error](err)
		if !ok {
			fault = &textfile.Error{Line: 1, Cause: err.Error()}
		}
		return Inspection{Faults: append(s.faults, fault)}
	}
	fields := make(map[string]textfile.Value, len(found))
	for key, f := range found {
		fields[key] = textfile.Value{Raw: outline(f.node), Line: f.line}
	}
	return Inspection{Fields: fields, Faults: s.faults}
}

// outline is a node as JSON, without what its maps hold.
func outline(n *yaml.Node) json.RawMessage {
	if n.Alias != nil {
		n = n.Alias
	}
	var value any = n.Value
	switch n.ShortTag() {
	case "!!map":
		value = struct{}{}
	case "!!seq":
		items := make([]json.RawMessage, len(n.Content))
		for i, item := range n.Content {
			items[i] = outline(item) // a front matter's expanded size is bounded
		}
		value = items
	case "!!int", "!!float":
		value = 0
	case "!!bool":
		value = true
	case "!!null":
		value = nil
	}
	raw, _ := json.Marshal(value) // none of these can fail
	return raw
}
