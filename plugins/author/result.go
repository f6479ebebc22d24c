package author

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/words"
)

// Codes of findings, beside those of package manifest.
const (
	CodeInvalidCatalog = "invalid-catalog"
	CodeInvalidEntry   = "invalid-entry"
	CodeRemoteEntry    = "remote-entry"
	CodeInvalidHook    = "invalid-hook"
	CodeFrontMatter    = "front-matter"
	CodeDropped        = "dropped" // an agent goes without a part, or gets it changed
	CodeAdvice         = "advice"
)

// Result is what a validation found. Its text is foreign; clean it before showing it.
type Result struct {
	Path        string       `json:"path"` // the findings' paths start here
	Marketplace bool         `json:"marketplace"`
	Plugins     []string     `json:"plugins"` // those that were checked
	Agents      []agent.Name `json:"agents"`
	Findings    []Finding    `json:"findings"`
	Errors      int          `json:"errors"`
	Warnings    int          `json:"warnings"`
}

// Finding is one fault. Its message gives the cause, then the cure.
type Finding struct {
	diagnostic.Diagnostic
	Plugin string       `json:"plugin,omitempty"`
	Agents []agent.Name `json:"agents,omitempty"` // none means all
}

// Summary counts the plugins and the findings.
func (r Result) Summary() string {
	subject := words.Count(len(r.Plugins), "plugin")
	if len(r.Plugins) == 1 {
		subject = r.Plugins[0]
	}
	return fmt.Sprintf("%s, for %s: %s, %s",
		subject, words.List(agent.Names(r.Agents), "and"), words.Count(r.Errors, "error"), words.Count(r.Warnings, "warning"))
}

// settle sorts the findings, makes one of those that several agents share, and counts them.
func (r *Result) settle(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	r.Findings = []Finding{}
	index := map[diagnostic.Diagnostic]int{}
	for _, f := range findings {
		if i, seen := index[f.Diagnostic]; seen {
			for _, name := range f.Agents {
				if first := &r.Findings[i]; first.Agents != nil && !slices.Contains(first.Agents, name) {
					first.Agents = append(slices.Clip(first.Agents), name)
				}
			}
			continue
		}
		index[f.Diagnostic] = len(r.Findings)
		r.Findings = append(r.Findings, f)
		switch f.Severity {
		case diagnostic.Error:
			r.Errors++
		case diagnostic.Warning:
			r.Warnings++
		case diagnostic.Info:
		}
	}
}

// A reporter adds findings of one kind about one file.
type reporter struct {
	findings *[]Finding
	file     string
	code     string
	agents   []agent.Name
	// lenient makes every finding a warning, for a value that the agent passes over.
	lenient bool
}

func (r reporter) in(file, code string) reporter {
	r.file = file
	r.code = code
	return r
}

func (r reporter) fail(line int, field, format string, args ...any) {
	severity := diagnostic.Error
	if r.lenient {
		severity = diagnostic.Warning
	}
	r.add(severity, line, field, fmt.Sprintf(format, args...))
}

func (r reporter) warn(line int, field, format string, args ...any) {
	r.add(diagnostic.Warning, line, field, fmt.Sprintf(format, args...))
}

func (r reporter) add(severity diagnostic.Severity, line int, field, message string) {
	d := diagnostic.Diagnostic{Severity: severity, Code: r.code, Path: r.file, Line: line, Field: field, Message: message}
	*r.findings = append(*r.findings, Finding{Diagnostic: d, Agents: r.agents})
}
