package activity

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// ToolSize is how much a server gives an agent to tell its model, in bytes.
// It is kept apart from the definitions, so that a report need not read those.
type ToolSize struct {
	Count        int `json:"count"`
	Names        int `json:"names"`
	Summaries    int `json:"summaries"`   // the first line of each description, up to maxSummary
	Definitions  int `json:"definitions"` // descriptions and input schemas
	Instructions int `json:"instructions"`
}

const maxSummary = 160

// MeasureTools adds up the parts of the definitions that reach a model.
func MeasureTools(definitions []json.RawMessage, instructions int) ToolSize {
	size := ToolSize{Count: len(definitions), Instructions: instructions}
	for _, definition := range definitions {
		var tool struct {
			Name, Description string
			InputSchema       json.RawMessage
		}
		_ = json.Unmarshal(definition, &tool)       // a field of the wrong type costs only itself
		schema, _ := json.Marshal(tool.InputSchema) // compacts it
		summary, _, _ := strings.Cut(tool.Description, "\n")
		size.Summaries += min(len(summary), maxSummary)
		size.Names += len(tool.Name)
		size.Definitions += len(tool.Description) + len(schema)
	}
	return size
}

// PutToolSize keeps the size of what a server offers an agent, under each of its names.
func (b *Board) PutToolSize(size ToolSize, refs ...Ref) error {
	var errs []error
	for _, ref := range refs {
		errs = append(errs, safefile.WriteCacheJSON(b.sizeFile(ref), size))
	}
	return errors.Join(errs...)
}

// ToolSize returns the size of what a server last listed, if it ever did.
func (b *Board) ToolSize(ref Ref) (size ToolSize, known bool) {
	kept, err := safefile.ReadJSON[*ToolSize](b.sizeFile(ref))
	if err != nil || kept == nil {
		return ToolSize{}, false
	}
	return *kept, true
}

func (b *Board) sizeFile(ref Ref) string {
	return strings.TrimSuffix(serverFile(b.toolDir, ref), stateExt) + "-size" + stateExt
}
