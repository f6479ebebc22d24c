package view

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// Prompt is a command or a subagent, as an agent finds it in a view.
type Prompt struct {
	manifest.Heading
	File string // without its extension; it may hold folders
}

// Prompts returns the commands or the subagents of the view. It reads no file.
func (s *Spec) Prompts(kind manifest.PartKind) []Prompt {
	var prompts []Prompt
	forThis := s.Dialect.Format == manifest.FormatCopilot
	for _, part := range s.Parts {
		if part.Kind != kind {
			continue
		}
		for _, file := range part.Files {
			name, forCopilot := promptName(s.Package, part, file)
			p := Prompt{Heading: s.Package.Headings[file], File: name}
			if kind == manifest.PartAgents && forCopilot && !forThis {
				p.toClaude()
			}
			i := slices.IndexFunc(prompts, func(other Prompt) bool { return other.File == name })
			if i < 0 {
				prompts = append(prompts, p)
			} else if forCopilot == forThis {
				prompts[i] = p
			}
		}
		var inline map[string]struct{ Description string }
		_ = json.Unmarshal(part.Inline, &inline) // a view has none of another shape
		for _, name := range slices.Sorted(maps.Keys(inline)) {
			prompts = append(prompts, Prompt{Heading: manifest.Heading{Description: inline[name].Description}, File: name})
		}
	}
	return prompts
}

// FlatName is its name in an agent that has no folders of prompts.
func (p Prompt) FlatName() string { return strings.ReplaceAll(p.File, "/", "-") }

func (p *Prompt) toClaude() {
	p.Name = manifest.MakeName(p.File)
	if slices.Contains(p.Tools, "*") {
		p.Tools = nil
	} else if p.Tools != nil {
		p.Tools = claudeTools(p.Tools)
	}
}
