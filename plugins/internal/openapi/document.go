package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// document is a snapshot's files as trees. One that is referred to is parsed when it is first needed.
type document struct {
	root    *yamlnode.Node
	swagger bool // it is of version 2.0

	snapshot *Snapshot
	parser   yamlnode.Parser
	files    map[string]parsedFile
	tooLarge error // why a file that is referred to could not be held
}

type parsedFile struct {
	root *yamlnode.Node
	err  error
}

// parse reads the main file. Its errors are *textfile.Errors.
func parse(s *Snapshot) (*document, error) {
	name := s.Origin.DocumentFile
	notOpenAPI := func(cause string) error {
		return &textfile.Error{File: name, Cause: cause, Hint: "an OpenAPI document in JSON or YAML is needed"}
	}
	switch trimmed := bytes.TrimSpace(s.Document); {
	case len(trimmed) == 0:
		return nil, notOpenAPI("it is empty")
	case trimmed[0] == '<':
		return nil, notOpenAPI("it is a web page")
	}
	d := &document{snapshot: s}
	root, err := d.parser.Parse(name, s.Document)
	if err != nil {
		return nil, err
	}
	d.root = root
	d.files = map[string]parsedFile{name: {root: root}}

	version := root.Field("openapi").Text()
	if version == "" {
		version = root.Field("swagger").Text()
	}
	d.swagger = strings.HasPrefix(version, "2")
	switch {
	case !root.IsMapping():
		return nil, notOpenAPI("it holds no object")
	case version == "":
		return nil, notOpenAPI("it has no `openapi` field")
	case !d.swagger && !strings.HasPrefix(version, "3"):
		return nil, &textfile.Error{File: name, Cause: fmt.Sprintf("OpenAPI %q is not supported", version), Hint: "use 2.0, 3.0 or 3.1"}
	}
	return d, nil
}

var errNotBeside = errors.New("there is no such JSON or YAML file in the document's folder or at its origin")

// open is a yamlnode.OpenFile.
func (d *document) open(from, target string) (*yamlnode.Node, error) {
	name := from
	if target != "" {
		name = d.snapshot.Origin.References[from][target]
	}
	file, parsed := d.files[name]
	if parsed {
		return file.root, file.err
	}
	data, found := d.snapshot.Referenced[name]
	if !found {
		return nil, errNotBeside
	}
	file.root, file.err = d.parser.Parse(name, data)
	d.files[name] = file
	if d.tooLarge == nil && errors.Is(file.err, yamlnode.ErrTooLarge) {
		d.tooLarge = file.err
	}
	return file.root, file.err
}
