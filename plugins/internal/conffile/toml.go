package conffile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// tomlSyntax edits the text itself, since an encoder would drop the comments.
type tomlSyntax struct{}

func (tomlSyntax) decode(name string, text []byte, v any) error {
	err := toml.Unmarshal(text, v)
	if err == nil {
		return nil
	}
	problem := &textfile.Error{File: name, Cause: err.Error(), Hint: "mend it", Err: err}
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		problem.Line, _ = at.Position()
	}
	return problem
}

func (tomlSyntax) apply(text []byte, edits []Edit) ([]byte, error) {
	doc := &tomlDocument{text: bytes.Clone(text), newline: lineEnd(text)}
	if err := doc.parse(); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if err := doc.apply(edit); err != nil {
			return nil, err
		}
	}
	var check map[string]any
	if err := toml.Unmarshal(doc.text, &check); err != nil {
		return nil, fmt.Errorf("plugrack's keys do not fit in it (%w); write its tables in the form [a.b]", err)
	}
	return doc.text, nil
}

type tomlDocument struct {
	text    []byte
	newline string
	items   []tomlItem // in the order of the text
}

// A tomlItem is a table's header, or a key with its value.
type tomlItem struct {
	path       []string
	start, end int
	value      int // where the value starts; 0 for a header
	depth      int // how much of path the enclosing header or inline table gives
	inline     bool
}

func (i tomlItem) under(path []string) bool {
	return len(i.path) >= len(path) && slices.Equal(i.path[:len(path)], path)
}

func (d *tomlDocument) parse() error {
	var parser unstable.Parser
	var table []string
	for parser.Reset(d.text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			d.addPair(node, table, false)
			continue
		}
		path, start, end := keyOf(node)
		table = path
		d.items = append(d.items, tomlItem{path: path, start: start, end: end})
	}
	return parser.Error()
}

func (d *tomlDocument) addPair(node *unstable.Node, table []string, inline bool) {
	key, start, keyEnd := keyOf(node)
	item := tomlItem{
		path: slices.Concat(table, key), depth: len(table), inline: inline,
		start: start, end: int(node.Raw.Offset + node.Raw.Length),
		value: len(d.text) - len(bytes.TrimLeft(d.text[keyEnd:], " \t=")),
	}
	d.items = append(d.items, item)
	if node.Value().Kind != unstable.InlineTable {
		return
	}
	for children := node.Value().Children(); children.Next(); {
		d.addPair(children.Node(), item.path, true)
	}
}

func keyOf(node *unstable.Node) (path []string, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if path == nil {
			start = int(part.Raw.Offset)
		}
		path = append(path, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return path, start, end
}

func (d *tomlDocument) apply(edit Edit) error {
	if edit.kind == set {
		return d.set(edit.path, edit.value)
	}
	if edit.kind == addItem || edit.kind == dropItem {
		return errors.ErrUnsupported
	}
	under := func(i tomlItem) bool { return i.under(edit.path) }
	deeper := func(i tomlItem) bool { return under(i) && len(i.path) > len(edit.path) }
	if edit.kind == prune && slices.ContainsFunc(d.items, deeper) {
		return nil
	}
	for i := len(d.items) - 1; i >= 0; i-- {
		if item := d.items[i]; under(item) {
			d.items = slices.Delete(d.items, i, i+1)
			d.cut(item)
		}
	}
	return nil
}

// splice replaces a range of the text, and moves the items behind it, which spares a parse for each edit.
func (d *tomlDocument) splice(start, end int, text string) {
	d.text = slices.Replace(d.text, start, end, []byte(text)...)
	shift := len(text) - (end - start)
	for i := range d.items {
		item := &d.items[i]
		if item.start >= end {
			item.start += shift
			if item.value > 0 {
				item.value += shift
			}
		}
		if item.end > start {
			item.end += shift
		}
	}
}

func (d *tomlDocument) cut(item tomlItem) {
	if item.inline {
		rest := bytes.TrimLeft(d.text[item.end:], " \t")
		d.splice(item.start, len(d.text)-len(bytes.TrimLeft(bytes.TrimPrefix(rest, []byte(",")), " \t")), "")
		return
	}
	start := bytes.LastIndexByte(d.text[:item.start], '\n') + 1
	if item.value == 0 && bytes.HasSuffix(d.text[:start], []byte(d.newline+d.newline)) {
		start -= len(d.newline) // the blank line that set put before the header
	}
	d.splice(start, d.nextLine(item.end), "")
}

func (d *tomlDocument) nextLine(offset int) int {
	if i := bytes.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}

func (d *tomlDocument) set(path []string, value any) error {
	encoded, err := textfile.EncodeJSON(value, "") // TOML spells scalars as JSON does
	if err != nil {
		return err
	}
	literal := strings.TrimSpace(string(encoded))
	table := path[:len(path)-1]
	var inline, sibling *tomlItem
	for i := range d.items {
		switch item := &d.items[i]; {
		case item.value > 0 && slices.Equal(item.path, path):
			d.splice(item.value, item.end, literal)
			return nil
		case item.value > 0 && d.text[item.value] == '{' && (tomlItem{path: path}).under(item.path):
			inline = item
		case item.under(table) && (len(item.path) == len(table) || item.value > 0 && item.depth <= len(table)):
			sibling = item
		}
	}
	switch {
	case inline != nil:
		d.insertInline(*inline, path, literal)
	case sibling != nil && sibling.value > 0:
		d.insertLine(d.nextLine(sibling.end), path, sibling.depth, literal)
	case sibling != nil:
		d.insertLine(d.nextLine(sibling.end), path, len(table), literal)
	default:
		d.appendHeader(table)
		d.insertLine(len(d.text), path, len(table), literal)
	}
	return nil
}

func (d *tomlDocument) insertInline(table tomlItem, path []string, literal string) {
	at := table.value + 1
	after := ","
	if bytes.HasPrefix(bytes.TrimSpace(d.text[at:]), []byte("}")) {
		after = ""
	}
	d.insert(at, tomlItem{path: path, depth: len(table.path), inline: true}, literal, after)
}

func (d *tomlDocument) insertLine(at int, path []string, depth int, literal string) {
	if at == len(d.text) {
		d.endLine()
		at = len(d.text)
	}
	d.insert(at, tomlItem{path: path, depth: depth}, literal, d.newline)
}

func (d *tomlDocument) insert(at int, item tomlItem, literal, after string) {
	key := dotted(item.path[item.depth:]) + " = "
	d.splice(at, at, key+literal+after)
	item.start = at
	item.value = at + len(key)
	item.end = item.value + len(literal)
	i, _ := slices.BinarySearchFunc(d.items, at, func(other tomlItem, at int) int { return cmp.Compare(other.start, at) })
	d.items = slices.Insert(d.items, i, item)
}

func (d *tomlDocument) appendHeader(table []string) {
	if len(d.text) > 0 {
		d.endLine()
		d.text = append(d.text, d.newline...)
	}
	start := len(d.text)
	d.text = append(d.text, "["+dotted(table)+"]"+d.newline...)
	d.items = append(d.items, tomlItem{path: table, start: start, end: start + 1})
}

func (d *tomlDocument) endLine() {
	if !bytes.HasSuffix(d.text, []byte("\n")) {
		d.text = append(d.text, d.newline...)
	}
}

func dotted(path []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			quoted, _ := textfile.EncodeJSON(part, "") // a string always encodes
			parts[i] = strings.TrimSpace(string(quoted))
		}
	}
	return strings.Join(parts, ".")
}
