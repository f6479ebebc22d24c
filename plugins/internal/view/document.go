package view

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A document is a skill, a command or a subagent. It is written anew only if it has changed.
type document struct {
	fields  *yaml.Node
	body    string
	changed bool
}

func parseDocument(text []byte) (*document, error) {
	fields, body, err := manifest.FrontMatter(text)
	return &document{fields: fields, body: string(body)}, err
}

// readDocument counts a file as changed that only a lenient reader would take:
// Copilot drops a skill whose front matter is not YAML, and Codex one with a byte order mark.
func (b *builder) readDocument(name string) (*document, error) {
	text, err := b.read(name)
	if err != nil {
		return nil, err
	}
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	if len(d.fields.Content) > 0 {
		front, _, _ := bytes.Cut(text, []byte("\n---"))
		d.changed = !b.isClean(name) || !bytes.HasPrefix(text, []byte("---")) || yaml.Unmarshal(front, new(map[string]any)) != nil
	}
	return d, nil
}

// isClean reports whether a file of the package is UTF-8 with no byte order mark.
func (b *builder) isClean(name string) bool {
	data, err := fs.ReadFile(b.Files, name)
	return err == nil && len(textfile.Decode(data)) == len(data)
}

func (d *document) index(key string) int {
	for i := 0; i < len(d.fields.Content); i += 2 {
		if d.fields.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (d *document) text(key string) string {
	if i := d.index(key); i >= 0 {
		return d.fields.Content[i+1].Value
	}
	return ""
}

// words reads a field that is a list, or text with commas.
func (d *document) words(key string) []string {
	words := strings.FieldsFunc(d.text(key), func(r rune) bool { return r == ',' || r == ' ' })
	if i := d.index(key); i >= 0 {
		for _, item := range d.fields.Content[i+1].Content {
			words = append(words, item.Value)
		}
	}
	return words
}

func (d *document) set(key, text string) {
	if d.index(key) < 0 || d.text(key) != text {
		d.setNode(key, textNode(text))
	}
}

func (d *document) setList(key string, items []string) {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		list.Content = append(list.Content, textNode(item))
	}
	d.setNode(key, list)
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func (d *document) setNode(key string, value *yaml.Node) {
	d.changed = true
	if i := d.index(key); i >= 0 {
		d.fields.Content[i+1] = value
		return
	}
	d.fields.Content = append(d.fields.Content, textNode(key), value)
}

func (d *document) remove(key string) bool {
	i := d.index(key)
	if i >= 0 {
		d.fields.Content = slices.Delete(d.fields.Content, i, i+2)
		d.changed = true
	}
	return i >= 0
}

func shortened(description string) string {
	if runes := []rune(description); len(runes) > manifest.MaxDescription {
		return string(runes[:manifest.MaxDescription-1]) + "…"
	}
	return description
}

// rewrite applies change to the body and to each value.
func (d *document) rewrite(change func(string) string) {
	noting := func(text string) string {
		after := change(text)
		d.changed = d.changed || after != text
		return after
	}
	d.body = noting(d.body)
	d.fields = rewritten(d.fields, noting)
}

// rewritten returns a copy of n with no aliases, and with change applied to each scalar.
func rewritten(n *yaml.Node, change func(string) string) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias // the reader has refused those that expand without bound
	}
	clean := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: change(n.Value)}
	for _, child := range n.Content {
		clean.Content = append(clean.Content, rewritten(child, change))
	}
	return clean
}

// translate puts a text's placeholders and tool names in the agent's terms.
func (b *builder) translate(text string) string {
	return b.renameTools(b.expand(text, nil), toolNaming{prefix: b.Dialect.ToolPrefix, all: "*", prose: true})
}

// putDocument makes d, which came from the package's file source, the view's file name.
func (b *builder) putDocument(name, source string, d *document) error {
	d.rewrite(b.translate)
	if !d.changed && name == source {
		return nil
	}
	text := d.body
	if len(d.fields.Content) > 0 {
		front, err := yaml.Marshal(d.fields)
		if err != nil {
			return err
		}
		text = "---\n" + string(front) + "---\n" + text
	}
	b.overlay[name] = append([]byte{}, text...)
	return nil
}
