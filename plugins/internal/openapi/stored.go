package openapi

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/toolschema"
)

// ConvertedFile holds a snapshot's conversion: a line of JSON with the API, then one for each operation.
// It is kept with the installed version, so that no later command or gateway parses the document.
const ConvertedFile = "api.jsonl"

// convertedFormat goes up when a stored conversion can no longer be used. It is then made again, once.
const convertedFormat = 1

type convertedHeader struct {
	Format   int
	Snapshot string // the digest of what was converted
	API      *API
}

// Load returns the API that the snapshot describes. It takes the ConvertedFile in stored, which may be nil,
// if that was made from the same files. Otherwise it converts them, and also returns the file to keep.
func (s *Snapshot) Load(stored fs.FS) (api *API, converted []byte, err error) {
	digest := s.digest()
	if header, err := (Definitions{stored}).header(); err == nil && header.Snapshot == digest {
		return header.API, nil, nil
	}
	defer limitMemory()()
	api, operations, err := s.convert()
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(convertedHeader{Format: convertedFormat, Snapshot: digest, API: api}); err != nil {
		return nil, nil, err
	}
	for i, op := range operations {
		if err := encoder.Encode(op); err != nil {
			return nil, nil, err
		}
		operations[i] = nil // so that they are not held twice
	}
	return api, out.Bytes(), nil
}

func (s *Snapshot) digest() string {
	hash := sha256.New()
	hash.Write(s.encodeOrigin())
	hash.Write(s.Document)
	for _, name := range slices.Sorted(maps.Keys(s.Referenced)) {
		fmt.Fprintf(hash, "\x00%s\x00", name)
		hash.Write(s.Referenced[name])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Definitions reads whole operations from the ConvertedFile in a folder, one at a time.
type Definitions struct{ Folder fs.FS }

// lines calls use for each line of the file, until it returns false.
func (d Definitions) lines(use func(line []byte) (more bool, err error)) error {
	if d.Folder == nil {
		return fs.ErrNotExist
	}
	file, err := d.Folder.Open(ConvertedFile)
	if err != nil {
		return err
	}
	defer file.Close()
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 64<<10), 2*maxToolsBytes)
	for scanner.Scan() {
		if more, err := use(scanner.Bytes()); !more || err != nil {
			return err
		}
	}
	return scanner.Err()
}

// Check reports whether the file is there, whole and of this format.
func (d Definitions) Check() error {
	_, err := d.header()
	return err
}

// header also checks that the file is whole.
func (d Definitions) header() (header convertedHeader, err error) {
	count := 0
	var last []byte
	err = d.lines(func(line []byte) (bool, error) {
		count++
		if count == 1 {
			return true, json.Unmarshal(line, &header)
		}
		last = append(last[:0], line...)
		return true, nil
	})
	if err == nil && (header.Format != convertedFormat || header.API == nil || count != len(header.API.Operations)+1 || !json.Valid(last)) {
		err = fmt.Errorf("%s is damaged, or of another format", ConvertedFile)
	}
	return header, err
}

// linePrefix starts the line of each operation whose name starts with name. Names need no escapes.
func linePrefix(name string) []byte { return []byte(`{"name":"` + name) }

// each calls use for the operations whose lines start with prefix, until it returns false.
func (d Definitions) each(prefix []byte, use func(*Operation) bool) error {
	return d.lines(func(line []byte) (bool, error) {
		if !bytes.HasPrefix(line, prefix) {
			return true, nil
		}
		op := &Operation{}
		if err := json.Unmarshal(line, op); err != nil {
			return false, fmt.Errorf("%s is damaged: %w", ConvertedFile, err)
		}
		return use(op), nil
	})
}

func (d Definitions) all(use func(*Operation)) error {
	return d.each(linePrefix(""), func(op *Operation) bool {
		use(op)
		return true
	})
}

// find returns nil if no operation has the name.
func (d Definitions) find(name string) (found *Operation, err error) {
	err = d.each(linePrefix(name+`",`), func(op *Operation) bool {
		found = op
		return false
	})
	return found, err
}

// Tools returns what a model is told of every operation.
func (d Definitions) Tools() (tools []toolschema.Tool, err error) {
	err = d.all(func(op *Operation) { tools = append(tools, op.Tool) })
	return tools, err
}
