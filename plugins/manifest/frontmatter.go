package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// The YAML parser takes hundreds of bytes for each one that it reads, and agents expand aliases.
const (
	maxFrontMatterBytes = 128 << 10
	maxExpandedNodes    = 200_000
)

var (
	errNoFrontMatter = errors.New("no front matter")
	errNotMapping    = errors.New(`it is not a list of "key: value" lines`)
)

// field is one top-level value of a front matter.
type field struct {
	node   *yaml.Node
	text   string // a scalar's value, or else the value as written
	line   int    // in the file
	offset int    // what to add to the lines of node
}

func (f field) given() bool { return f.node != nil && f.node.ShortTag() != "!!null" }

// FrontMatter splits a skill, a command or an agent into its front matter and its body, with the
// repairs that a vendor's skill gets. The fields are a mapping, which is empty if there are none.
func FrontMatter(text []byte) (fields *yaml.Node, body []byte, err error) {
	text = textfile.Decode(text)
	fields = &yaml.Node{Kind: yaml.MappingNode}
	found, rest, err := new(skillText).readFrontMatter(text)
	if errors.Is(err, errNoFrontMatter) {
		return fields, text, nil
	}
	if err != nil {
		return nil, nil, err
	}
	keys := slices.Sorted(maps.Keys(found))
	slices.SortStableFunc(keys, func(a, b string) int { return found[a].line - found[b].line })
	for _, key := range keys {
		value := found[key].node
		if key == "description" {
			value = stringNode(found[key].text)
		}
		fields.Content = append(fields.Content, stringNode(key), value)
	}
	return fields, []byte(rest), nil
}

func stringNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// readFrontMatter returns the fields and the body of a SKILL.md, and notes what it had to repair.
func (s *skillText) readFrontMatter(data []byte) (map[string]field, string, error) {
	front, offset, body, err := splitFrontMatter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil {
		return nil, "", err
	}
	if offset > 1 {
		s.fault(1, "remove them", "blank lines come before the front matter")
	}
	if !utf8.ValidString(front) {
		s.fault(offset+1, "save the file as UTF-8", "the front matter is not UTF-8")
		front = strings.ToValidUTF8(front, "\uFFFD")
	}
	lines := strings.Split(front, "\n")
	fields := map[string]field{}
	root, err := parseMapping(front)
	if err == nil {
		return fields, body, s.collect(fields, root, lines, offset)
	}
	if err := s.repair(fields, lines, offset, err); err != nil {
		return nil, "", err
	}
	return fields, body, nil
}

// splitFrontMatter also returns the line of the opening "---".
func splitFrontMatter(text string) (front string, offset int, body string, err error) {
	start := -1
	end := 0
	number := 0
	for line := range strings.Lines(text) {
		number++
		trimmed := strings.TrimRight(line, " \t\n")
		switch {
		case start >= 0 && trimmed == "---":
			return text[start:end], offset, text[end+len(line):], nil
		case start >= 0 && end+len(line)-start > maxFrontMatterBytes:
			return "", 0, "", &textfile.Error{Line: offset + 1, Cause: "the front matter is larger than the limit of 128 KiB", Hint: `end it with a "---" line`, Err: ErrLimit}
		case start < 0 && trimmed == "---":
			start = end + len(line)
			offset = number
		case start < 0 && strings.ContainsRune(line, 0):
			return "", 0, "", &textfile.Error{Line: number, Cause: "the text holds a NUL byte, as UTF-16 does", Hint: "save the file as UTF-8"}
		case start < 0 && trimmed != "":
			return "", 0, "", noFrontMatter()
		}
		end += len(line)
	}
	if start < 0 {
		return "", 0, "", noFrontMatter()
	}
	return "", 0, "", &textfile.Error{Line: offset, Cause: "the front matter never ends", Hint: `close it with a "---" line`}
}

func noFrontMatter() error {
	return &textfile.Error{Line: 1, Cause: "there is no front matter, and so no description", Hint: `start with "name" and "description" between "---" lines`, Err: errNoFrontMatter}
}

// parseMapping parses into nodes, which expands no alias.
func parseMapping(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	if root := document.Content[0]; root.Kind == yaml.MappingNode {
		return root, nil
	}
	return nil, errNotMapping
}

// collect adds the members of root, which was parsed from lines, to fields.
func (s *skillText) collect(fields map[string]field, root *yaml.Node, lines []string, offset int) error {
	if expandedSize(root, map[*yaml.Node]int{}) > maxExpandedNodes {
		return &textfile.Error{Line: offset + 1, Cause: "its YAML aliases expand past the limit of 200,000 values", Hint: "remove them", Err: ErrLimit}
	}
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0]
		value := cmp.Or(pair[1].Alias, pair[1])
		f := field{node: value, line: offset + key.Line, offset: offset}
		switch {
		case value.Kind == yaml.ScalarNode && f.given():
			f.text = value.Value
		case value.Kind != yaml.ScalarNode && key.Value == "description" && key.Line <= len(lines):
			_, f.text = plainValue(firstBlock(lines[key.Line-1:])) // such as "[beta]", or an indented "Use when: ..."
		}
		if _, repeated := fields[key.Value]; repeated {
			s.fault(f.line, "keep one", "%q is given twice", key.Value)
		}
		fields[key.Value] = f
	}
	return nil
}

// expandedSize counts the nodes that n would have with its aliases expanded, up to just past the limit.
func expandedSize(n *yaml.Node, sizes map[*yaml.Node]int) int {
	n = cmp.Or(n.Alias, n)
	if size, known := sizes[n]; known {
		return size
	}
	if n.Anchor != "" {
		sizes[n] = maxExpandedNodes + 1 // the size of a node that holds itself
	}
	size := 1
	for _, child := range n.Content {
		size = min(size+expandedSize(child, sizes), maxExpandedNodes+1)
	}
	if n.Anchor != "" {
		sizes[n] = size
	}
	return size
}

// repair reads front matter that is not YAML one top-level key at a time,
// and takes each value that fails as if it were in quotes.
func (s *skillText) repair(fields map[string]field, lines []string, offset int, whole error) error {
	before := len(s.faults)
	for len(lines) > 0 {
		block := firstBlock(lines)
		if root, err := parseMapping(strings.Join(block, "\n") + "\n"); err == nil {
			if err := s.collect(fields, root, block, offset); err != nil {
				return err
			}
		} else {
			key, text := plainValue(block)
			hint := fmt.Sprintf("put the value of %.40q in quotes", key)
			if slices.ContainsFunc(block, func(line string) bool { return strings.HasPrefix(line, "\t") }) {
				hint = "indent with spaces, not tabs"
			} else if text == "" {
				hint = `write the line as "key: value"`
			}
			s.fault(offset+1, hint, "the front matter is not YAML (%s)", yamlCause(err))
			fields[key] = field{node: stringNode(text), text: text, line: offset + 1}
			if key == "metadata" {
				delete(fields, key) // one fault is enough
			}
		}
		lines = lines[len(block):]
		offset += len(block)
	}
	if len(s.faults) == before {
		s.fault(offset, "mend its indentation", "the front matter is not YAML (%s)", yamlCause(whole))
	}
	return nil
}

// firstBlock returns the first line, with the lines after it that start no key of their own.
func firstBlock(lines []string) []string {
	end := 1 + slices.IndexFunc(lines[1:], func(line string) bool {
		key, _, found := strings.Cut(line, ":")
		return found && key != "" && !strings.ContainsAny(key, " \t#")
	})
	if end == 0 {
		return lines
	}
	return lines[:end]
}

// plainValue reads a block as its author meant it: a key, and text that runs to the block's end.
func plainValue(block []string) (key, text string) {
	key, text, _ = strings.Cut(block[0], ":")
	text = strings.TrimSpace(text)
	if strings.Trim(text, "|>+-") == "" {
		text = ""
	}
	text = strings.Join(strings.Fields(text+" "+strings.Join(block[1:], " ")), " ")
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[0] == text[len(text)-1] {
		text = text[1 : len(text)-1]
	}
	return strings.TrimSpace(key), text
}

// yamlCause drops the parser's line, which does not count from the top of the file.
func yamlCause(err error) string {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if place, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(place, "line ") {
		return rest
	}
	return cause
}
