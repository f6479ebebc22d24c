package manifest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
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
			if isMarkdown(file.Path) {
				part.Files = append(part.Files, file.Path)
			}
		}
	}
	if len(part.Files) > 0 || part.Kind == PartExtensions && len(files) > 0 {
		l.plugin.Parts = append(l.plugin.Parts, part)
	}
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

func (l *loader) readConfigPart(part Part, d definition) {
	config, err := l.value(d)
	if err != nil {
		l.fail(CodeInvalidPart, d.path, err, "its "+string(part.Kind)+" are skipped")
		return
	}
	raw := part.Kind.shape(config, d.inline.Given())
	if d.inline.Given() {
		part.Inline, _ = json.Marshal(raw) // compacts it; raw is valid
	}
	if part.Kind == PartHooks || part.Kind == PartLSP {
		var decoded any // the agents nest these in several ways
		_ = json.Unmarshal(raw, &decoded)
		part.Runs = distinct(appendRuns(nil, decoded))
		l.seekMentioned(part.Runs)
	}
	l.plugin.Parts = append(l.plugin.Parts, part)
}

// Config returns the JSON of a part that is a config, such as hooks, from the package at the root of fsys.
// Hooks are in the shape of a hooks file.
func (p Part) Config(fsys fs.FS) (json.RawMessage, error) {
	if len(p.Inline) > 0 {
		return p.Inline, nil
	}
	text, err := textfile.Read(fsys, p.Path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	config, err := textfile.ParseObject(p.Path, text)
	if err != nil {
		return nil, err
	}
	return p.Kind.shape(config, false), nil
}

// shape gives hooks the shape of a hooks file; in a manifest, some clients map an event straight to a script.
// Both Runs and Config come from here, so that an agent is given no command that the review did not show.
func (k PartKind) shape(config textfile.Value, inManifest bool) json.RawMessage {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
	}
	fields := config.Fields()
	if k != PartHooks || fields["hooks"].Given() {
		return config.Raw
	}
	events := map[string]json.RawMessage{}
	for event, v := range fields {
		events[event] = v.Raw
		// Text under other keys, such as "description", is no script.
		if inManifest && v.Kind() == textfile.String && looksLikeScript(event, v.Text()) {
			events[event], _ = json.Marshal([]map[string][]hook{{"hooks": {{Type: "command", Command: rooted(v.Text())}}}})
		}
	}
	raw, _ := json.Marshal(map[string]map[string]json.RawMessage{"hooks": events}) // strings and valid JSON cannot fail
	return raw
}

func looksLikeScript(key, text string) bool {
	return text != "" && key != "description" && !strings.HasPrefix(key, "$")
}

// rooted makes a script's relative path start at the plugin root, as a hook runs in the project's folder.
func rooted(script string) string {
	program, args, _ := strings.Cut(script, " ")
	isPath := strings.Contains(program, "/") || path.Ext(program) != "" && args == ""
	if !isPath || strings.ContainsAny(program[:1], `/$~"'`) {
		return script
	}
	return strings.TrimSpace(`"${CLAUDE_PLUGIN_ROOT}"/` + strings.TrimPrefix(program, "./") + " " + args)
}

// appendRuns collects every command, and every URL that is called, at any depth.
func appendRuns(runs []string, v any) []string {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			runs = appendRuns(runs, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			command, isText := v[key].(string)
			switch {
			case !isText:
				runs = appendRuns(runs, v[key])
			case key == "command" || key == "bash" || key == "url":
				words := []string{command} // a line for a shell, so not to be quoted
				args, _ := v["args"].([]any)
				for _, arg := range args {
					words = append(words, quoteWord(fmt.Sprint(arg)))
				}
				runs = append(runs, strings.Join(words, " "))
			}
		}
	}
	return runs
}

// seekMentioned looks for the package's paths that commands mention, so that a submodule that holds one is wanted.
func (l *loader) seekMentioned(commands []string) {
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
