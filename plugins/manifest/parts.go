package manifest

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// copilotDir is where Copilot keeps its parts in an Agent Plugins package (§8.2).
const copilotDir = "com.github.copilot/"

// partRule says where one kind of part is found.
type partRule struct {
	kind     PartKind
	field    string
	defaults []string
	config   bool // a JSON file, which adds to the defaults; else files, which replace them
}

var partRules = []partRule{
	{kind: PartCommands, field: "commands", defaults: []string{"commands", copilotDir + "commands"}},
	{kind: PartAgents, field: "agents", defaults: []string{"agents", copilotDir + "agents"}},
	{kind: PartHooks, field: "hooks", config: true, defaults: []string{"hooks/hooks.json", "hooks.json", copilotDir + "hooks/hooks.json", copilotDir + "hooks.json"}},
	{kind: PartLSP, field: "lspServers", config: true, defaults: []string{".lsp.json", "lsp.json", copilotDir + "lsp.json"}},
	{kind: PartOutputStyles, field: "outputStyles", defaults: []string{"output-styles"}},
	{kind: PartApps, field: "apps", config: true, defaults: []string{".app.json"}},
	{kind: PartExtensions, field: "extensions", defaults: []string{"extensions", copilotDir + "extensions"}},
}

func (l *loader) partDefinitions(rule partRule) []definition {
	declared := l.vendor.fields[rule.field].Given() || l.entry.fields[rule.field].Given()
	// Anyone may have a folder called extensions; only Copilot gives it a meaning.
	foreign := rule.kind == PartExtensions && l.plugin.Format != FormatCopilot && l.plugin.Format != FormatAgentPlugins
	if declared && !rule.config || foreign {
		return l.definitions(rule.field)
	}
	return l.definitions(rule.field, rule.defaults...)
}

func (l *loader) readParts() {
	if l.options.Strict {
		return
	}
	for _, rule := range partRules {
		for _, d := range l.partDefinitions(rule) {
			part := Part{Kind: rule.kind, Path: d.path}
			if rule.config || d.inline.Given() {
				l.readConfigPart(part, d)
			} else {
				l.readFilesPart(part)
			}
		}
	}
}

func (l *loader) readFilesPart(part Part) {
	files := l.filesUnder(part.Path)
	if part.Kind != PartExtensions {
		for _, file := range files {
			if IsMarkdown(file.Path) {
				part.Files = append(part.Files, file.Path)
			}
		}
	}
	if len(part.Files) > 0 || part.Kind == PartExtensions && len(files) > 0 {
		l.plugin.Parts = append(l.plugin.Parts, part)
	}
}

// IsMarkdown reports whether a file can be a command, an agent or an output style.
func IsMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

func (l *loader) readConfigPart(part Part, d definition) {
	skipped := "its " + string(part.Kind) + " are skipped"
	config, err := l.value(d)
	if err != nil {
		l.fail(CodeInvalidPart, d.path, err, skipped)
		return
	}
	raw := part.Kind.shape(config, d.inline.Given())
	if part.Kind == PartHooks || part.Kind == PartLSP {
		runs, err := appendRuns(nil, textfile.Value{Raw: raw}, maxConfigDepth)
		if err != nil {
			l.fail(CodeInvalidPart, d.path, err, skipped)
			return
		}
		part.Runs = distinct(runs)
		l.seekMentioned(part.Runs...)
	}
	if d.inline.Given() {
		part.Inline, _ = json.Marshal(raw) // compacts it; raw is valid
	}
	l.plugin.Parts = append(l.plugin.Parts, part)
}

// seekMentioned looks for the package's paths that commands mention, so that a submodule that holds one is wanted.
func (l *loader) seekMentioned(commands ...string) {
	if len(l.unmounted) == 0 {
		return
	}
	for _, command := range commands {
		for word := range strings.FieldsSeq(strings.NewReplacer(`"`, "", "'", "", "=", " ").Replace(command)) {
			if name, err := packagePath(word); err == nil && strings.Contains(word, "/") {
				l.has(name)
			}
		}
	}
}
