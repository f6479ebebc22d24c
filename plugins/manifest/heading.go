package manifest

import (
	"fmt"
	"path"
	"strings"

	"github.com/pb33f/go-yaml"
)

// Heading is what the front matter of a skill, a command or a subagent gives an agent to list for its model.
type Heading struct {
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	WhenToUse   string   `json:"whenToUse,omitempty"`
	Tools       []string `json:"tools,omitempty"` // those that a subagent is limited to
	// Lead is the first three lines of prose, if there is no description.
	Lead string `json:"lead,omitempty"`
	// Manual is set if only the user may call it.
	Manual bool `json:"manual,omitempty"`
	// CodexManual is what the skill's agents/openai.yaml says in place of Manual, if it has that file.
	CodexManual *bool `json:"codexManual,omitempty"`
}

func headingOf(fields map[string]field, body string) Heading {
	h := Heading{
		Name:        strings.TrimSpace(fields["name"].text),
		Description: strings.TrimSpace(fields["description"].text),
		WhenToUse:   strings.TrimSpace(fields["when_to_use"].text),
		Tools:       toolsIn(fields["tools"]),
		Manual:      fields["disable-model-invocation"].text == "true",
	}
	if h.Description == "" {
		h.Lead = leadOf(body)
	}
	return h
}

// leadOf makes a description as Copilot does: of the first lines that are no headings, joined by spaces.
func leadOf(body string) string {
	const leadLines = 3
	var lines []string
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
		if len(lines) == leadLines {
			break
		}
	}
	return fmt.Sprintf("%.*s", MaxDescription, strings.Join(lines, " "))
}

func (l *loader) addHeading(file string, h Heading) {
	if l.plugin.Headings == nil {
		l.plugin.Headings = map[string]Heading{}
	}
	l.plugin.Headings[file] = h
}

// readCodexPolicy returns nil for a skill that has no such file.
func (l *loader) readCodexPolicy(dir string) (manual *bool) {
	name := path.Join(dir, "agents/openai.yaml")
	if !l.has(name) {
		return nil
	}
	var file struct {
		Policy struct {
			Implicit *bool `yaml:"allow_implicit_invocation"`
		}
	}
	if text, err := l.read(name); err == nil && len(text) <= maxFrontMatterBytes {
		_ = yaml.Unmarshal(text, &file) // a damaged file sets no policy
	}
	return new(file.Policy.Implicit != nil && !*file.Policy.Implicit)
}
