package manifest

import (
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// Grant is what a skill, a command or a subagent does unasked once it is used.
type Grant struct {
	Path  string   `json:"path"`
	Tools []string `json:"tools,omitempty"` // its allowed-tools
	Runs  []string `json:"runs,omitempty"`  // its own hooks, and the !`commands` in its text
}

func grantOf(fields map[string]field, body string) Grant {
	g := Grant{Tools: toolsIn(fields["allowed-tools"])}
	if hooks := fields["hooks"]; hooks.given() {
		g.Runs = appendHookRuns(nil, hooks.node)
	}
	g.Runs = lists.Union(g.Runs, inlineCommands(body))
	return g
}

// toolsIn reads tools that are written on one line, or as a list.
func toolsIn(f field) []string {
	if !f.given() {
		return nil
	}
	tools := splitTools(f.text)
	for _, item := range f.node.Content {
		tools = append(tools, splitTools(item.Value)...)
	}
	return tools
}

// splitTools splits at commas and spaces, but not within a rule such as Bash(git add:*).
func splitTools(text string) []string {
	var tools []string
	start := 0
	depth := 0
	for i, r := range text + "," {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case i == len(text) || depth == 0 && strings.ContainsRune(", \t\n", r):
			if i > start {
				tools = append(tools, text[start:i])
			}
			start = i + 1
		}
	}
	return tools
}

// appendHookRuns may follow aliases, since a front matter's expanded size is bounded.
func appendHookRuns(runs []string, n *yaml.Node) []string {
	if n.Alias != nil {
		n = n.Alias
	}
	for i, child := range n.Content {
		if child.Alias != nil {
			child = child.Alias
		}
		isValue := n.Kind == yaml.MappingNode && i%2 == 1
		if isValue && child.Kind == yaml.ScalarNode && slices.Contains(commandKeys, n.Content[i-1].Value) {
			runs = append(runs, child.Value)
		}
		runs = appendHookRuns(runs, child)
	}
	return runs
}

// inlineCommands finds what Claude Code runs before the model sees a text: !`command`, or a block fenced by ```!.
func inlineCommands(body string) []string {
	var commands []string
	for _, mark := range []struct{ open, end string }{{"!`", "`"}, {"```!", "```"}} {
		rest := body
		for {
			before, after, found := strings.Cut(rest, mark.open)
			if !found {
				break
			}
			rest = after
			if before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n") {
				continue // the end of a code span, as in `vec!`
			}
			var command string
			command, rest, found = strings.Cut(after, mark.end)
			if found && strings.TrimSpace(command) != "" {
				commands = append(commands, strings.TrimSpace(command))
			}
		}
	}
	return commands
}

func (l *loader) addGrant(file string, g Grant) {
	if len(g.Tools)+len(g.Runs) > 0 {
		g.Path = file
		l.plugin.Grants = append(l.plugin.Grants, g)
		l.seekMentioned(g.Runs...)
	}
}

// readPrompts looks into the commands and subagents that any agent could find, in a declared place or the default one.
func (l *loader) readPrompts() {
	if l.options.Strict {
		return
	}
	files := l.markdownUnder("agents")
	for _, part := range l.plugin.AllParts() {
		if part.Kind == PartAgents || part.Kind == PartCommands {
			files = append(files, part.Files...)
		}
	}
	for _, file := range lists.Union(files) {
		text, err := l.read(file)
		if err != nil {
			l.fail(CodeInvalidPart, file, err, "it cannot be reviewed")
			continue
		}
		fields, body, err := new(skillText).readFrontMatter(text)
		if err != nil {
			body = string(text)
		}
		l.addGrant(file, grantOf(fields, body))
		l.addAgentSites(file, fields)
		l.addHeading(file, headingOf(fields, body))
	}
}
