package agent

import (
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// A document is a skill, a command or an agent. It is written out as clean YAML and UTF-8,
// because Copilot drops a skill whose front matter is not, and Codex one with a byte order mark.
type document struct {
	fields *yaml.Node
	body   string
}

func parseDocument(text string) (*document, error) {
	fields, body, err := manifest.FrontMatter([]byte(text))
	return &document{fields: fields, body: string(body)}, err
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
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if i := d.index(key); i >= 0 {
		d.fields.Content[i+1] = value
		return
	}
	d.fields.Content = append(d.fields.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
}

func (d *document) remove(key string) (had bool) {
	i := d.index(key)
	if i >= 0 {
		d.fields.Content = slices.Delete(d.fields.Content, i, i+2)
	}
	return i >= 0
}

// describe cuts the description to the limit of Agent Skills, past which Copilot drops a skill.
func (d *document) describe(name, description string) {
	const limit = 1024
	if runes := []rune(description); len(runes) > limit {
		description = string(runes[:limit-1]) + "…"
	}
	d.set("name", name)
	d.set("description", description)
}

// expanded returns a copy of n with no aliases, and with expand applied to each scalar.
func expanded(n *yaml.Node, expand func(string) string) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias // the reader has refused those that expand without bound
	}
	clean := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: expand(n.Value)}
	for _, child := range n.Content {
		clean.Content = append(clean.Content, expanded(child, expand))
	}
	return clean
}

func (b *builder) writeDocument(name string, d *document) error {
	text := b.expand(d.body)
	if len(d.fields.Content) > 0 {
		front, err := yaml.Marshal(expanded(d.fields, b.expand))
		if err != nil {
			return err
		}
		text = "---\n" + string(front) + "---\n" + text
	}
	return b.write(name, []byte(text))
}

func (b *builder) readDocument(name string) (*document, error) {
	text, err := b.read(name)
	if err != nil {
		return nil, err
	}
	return parseDocument(text)
}

func (b *builder) addSkillText(place, name string, skill manifest.Skill) error {
	d, err := b.readDocument(name)
	if err != nil {
		return err
	}
	d.describe(skill.Name, skill.Description)
	return b.writeDocument(place, d)
}
