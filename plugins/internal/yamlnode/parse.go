package yamlnode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/datamodel"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// The memory that the trees of one Parser may take, and what a tree costs.
const (
	maxTreeBytes = 300 << 20
	bytesPerNode = 190
	copiesOfText = 3 // the file, the parser's buffer, and the strings in the tree
)

// ErrTooLarge is the cause of a refusal to parse what would not fit in memory.
var ErrTooLarge = errors.New("it would take more than 500 MB of memory to read")

// Parser parses the files of one document, within one budget of memory.
type Parser struct{ spent int }

// Parse returns the root of a file, which is nil if the file is empty. Its errors are *textfile.Errors.
func (p *Parser) Parse(name string, data []byte) (*Node, error) {
	values := estimateNodes(data)
	p.spent += values*bytesPerNode + len(data)*copiesOfText
	if p.spent > maxTreeBytes {
		cause := fmt.Sprintf("%v (about %d values in %d MiB)", ErrTooLarge, values, len(data)>>20)
		return nil, &textfile.Error{File: name, Cause: cause, Hint: "split the document, or leave out its examples and responses", Err: ErrTooLarge}
	}
	// libopenapi reads JSON much faster than the YAML parser does, and takes all of its escapes.
	info, err := datamodel.ExtractSpecInfoWithConfig(data, &datamodel.DocumentConfiguration{BypassDocumentCheck: true, SkipJSONConversion: true})
	if err != nil || len(info.RootNode.Content) == 0 {
		return nil, syntaxError(name, data)
	}
	root := (*Node)(info.RootNode.Content[0])
	root.setFile(name)
	if root.IsScalar() { // which is what it makes of a syntax error
		return root, syntaxError(name, data)
	}
	return root, nil
}

// estimateNodes counts the nodes of a tree from its punctuation, since the parser cannot be stopped
// half way. Punctuation in prose counts too, so real documents come out somewhat high.
func estimateNodes(data []byte) (nodes int) {
	keyCounted := false // by the comma or the brace before it
	for i, b := range data {
		switch b {
		case ',', '{', '?':
			nodes += 2 // an entry of a mapping has a value even with no colon
			keyCounted = b != '?'
		case ':':
			if keyCounted {
				keyCounted = false
			} else {
				nodes += 2
			}
		case '[':
			nodes++
			keyCounted = false
		case '-':
			if i+1 < len(data) && data[i+1] <= ' ' {
				nodes++
			}
		}
	}
	return nodes
}

// syntaxError finds why data is neither JSON nor YAML, if it is neither.
func syntaxError(name string, data []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) || path.Ext(name) == ".json" {
		return textfile.UnmarshalJSON(name, data, new(json.RawMessage))
	}
	err := yaml.Unmarshal(data, new(yaml.Node))
	if err == nil {
		return nil
	}
	invalid := &textfile.Error{File: name, Cause: "not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "), Err: err}
	// The parser's words do not help with what the eye cannot see.
	switch {
	case bytes.Contains(data, []byte("\n\t")):
		invalid.Hint = "indent with spaces, not tabs"
	case bytes.Contains(data, []byte(":\u00a0")):
		invalid.Hint = "replace the no-break space after a colon with a plain one"
	}
	return invalid
}
