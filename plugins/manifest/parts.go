package manifest

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// partRule says where one kind of part is found.
type partRule struct {
	kind     PartKind
	field    string
	defaults []string
	config   bool              // a JSON file, which adds to the defaults; else files, which replace them
	matches  func(string) bool // which files in its folder are parts; nil for all
	// incidental marks a name that any repository may have, and that makes no plugin by itself.
	incidental bool
}

var partRules = []partRule{
	{kind: PartCommands, field: "commands", matches: IsMarkdown, defaults: []string{"commands", copilotDir + "/commands"}},
	{kind: PartAgents, field: "agents", matches: IsMarkdown, defaults: []string{"agents", copilotDir + "/agents"}},
	{kind: PartHooks, field: "hooks", config: true, defaults: []string{"hooks/hooks.json", "hooks.json", copilotDir + "/hooks/hooks.json", copilotDir + "/hooks.json"}},
	{kind: PartLSP, field: "lspServers", config: true, defaults: []string{".lsp.json", "lsp.json", copilotDir + "/lsp.json"}},
	{kind: PartOutputStyles, field: "outputStyles", matches: IsMarkdown, defaults: []string{"output-styles"}},
	{kind: PartApps, field: "apps", config: true, defaults: []string{".app.json"}},
	{kind: PartExtensions, field: "extensions", defaults: []string{"extensions", copilotDir + "/extensions"}},
	{kind: PartMonitors, field: "monitors", config: true, defaults: []string{"monitors/monitors.json"}},
	{kind: PartChannels, field: "channels", config: true},
	{kind: PartWorkflows, field: "workflows", incidental: true, matches: hasExtension(".js", ".mjs"), defaults: []string{"workflows"}},
	{kind: PartThemes, field: "themes", incidental: true, matches: hasExtension(".json"), defaults: []string{"themes"}},
	{kind: PartSettings, field: "settings", incidental: true, config: true, defaults: []string{"settings.json"}},
	{kind: PartBin, incidental: true, defaults: []string{"bin"}},
}

func hasExtension(extensions ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) }
}

// IsMarkdown reports whether a file can be a command, an agent or an output style.
func IsMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

// declares reports whether the manifest or the entry gives a field.
func (l *loader) declares(field string) bool {
	return l.vendor.fields[field].Given() || l.entry.fields[field].Given()
}

func (l *loader) partDefinitions(rule partRule) []definition {
	// Anyone may have a folder called extensions; only Copilot gives it a meaning.
	foreign := rule.kind == PartExtensions && l.plugin.Format != FormatCopilot && l.plugin.Format != FormatAgentPlugins
	if l.declares(rule.field) && !rule.config || foreign {
		return l.definitions(rule.field)
	}
	return l.definitions(rule.field, rule.defaults...)
}

func (l *loader) readParts() {
	if l.options.Strict {
		return
	}
	p := l.plugin
	for _, rule := range partRules {
		isPlugin := l.vendor.format == FormatClaude || len(p.Skills)+len(p.Servers)+len(p.Parts) > 0
		if isPlugin || !rule.incidental {
			p.Parts = append(p.Parts, l.readPartsOf(rule, l.partDefinitions(rule))...)
		}
	}
}

// readPartsOf reads each definition once, however many agents get it.
func (l *loader) readPartsOf(rule partRule, definitions []definition) []Part {
	var parts []Part
	for _, d := range definitions {
		key := Part{Kind: rule.kind, Path: d.path, Inline: d.inline.Raw}.key()
		part, known := l.partsRead[key]
		if !known {
			part = l.readPart(rule, d)
			l.partsRead[key] = part
		}
		if part != nil {
			parts = append(parts, *part)
		}
	}
	return parts
}

func (p Part) key() string { return string(p.Kind) + "\x00" + p.Path + "\x00" + string(p.Inline) }

// readPart returns nil for a part that is empty or broken.
func (l *loader) readPart(rule partRule, d definition) *Part {
	part := &Part{Kind: rule.kind, Path: d.path}
	if rule.config || d.inline.Given() {
		if err := l.readConfig(part, d); err != nil {
			l.skipPart(rule, d, err)
			return nil
		}
		if part.Kind == PartSettings && len(part.Names) == 0 {
			return nil
		}
		return part
	}
	files := l.filesUnder(d.path)
	if rule.kind == PartExtensions && len(files) > 0 {
		return part
	}
	for _, file := range files {
		onPath := file.Executable && path.Dir(file.Path) == d.path
		if rule.kind == PartBin && onPath || rule.matches != nil && rule.matches(file.Path) {
			part.Files = append(part.Files, file.Path)
		}
	}
	if len(part.Files) == 0 {
		return nil
	}
	return part
}

func (l *loader) skipPart(rule partRule, d definition, err error) {
	diagnostic := diagnose(CodeInvalidPart, d.path, err)
	if rule.incidental {
		diagnostic.Severity = SeverityWarning // the file may be meant for another program
	}
	l.add(diagnostic, "its %s are skipped: %s", rule.kind, diagnostic.Message)
}

func (l *loader) markdownUnder(dir string) []string {
	var names []string
	for _, file := range l.filesUnder(dir) {
		if IsMarkdown(file.Path) {
			names = append(names, file.Path)
		}
	}
	return names
}

func (l *loader) readConfig(part *Part, d definition) error {
	config := d.inline
	if !config.Given() {
		text, err := l.read(d.path)
		if err != nil {
			return err
		}
		config, err = part.Kind.parse(d.path, text)
		if err != nil {
			return err
		}
	}
	raw := part.Kind.shape(config, d.inline.Given())
	if d.inline.Given() {
		part.Inline, _ = json.Marshal(raw) // compacts it; raw is valid
	}
	part.Names = part.Kind.names(config)
	switch part.Kind {
	case PartLSP:
		for _, server := range sortedValues(languageServers(config).Fields()) {
			if program := server.Field("command").Text(); program != "" {
				part.Programs = append(part.Programs, program)
			}
		}
	case PartHooks, PartMonitors, PartSettings:
	default:
		return nil
	}
	runs, err := appendRuns(nil, textfile.Value{Raw: raw}, maxConfigDepth)
	part.Runs = lists.Union(runs)
	l.seekMentioned(part.Runs...)
	if err != nil {
		return err
	}
	if part.Kind == PartHooks {
		l.checkEvents(d.path, config)
	}
	l.checkScripts(d.path, config, maxConfigDepth)
	return nil
}

// names lists what a config defines, where the format gives names.
func (k PartKind) names(config textfile.Value) []string {
	var names []string
	switch k {
	case PartApps:
		names = slices.Sorted(maps.Keys(unwrap(config, "apps").Fields()))
	case PartLSP:
		names = slices.Sorted(maps.Keys(languageServers(config).Fields()))
	case PartMonitors, PartChannels:
		for item := range config.Items() {
			names = append(names, cmp.Or(item.Field("name").Text(), item.Field("server").Text()))
		}
	case PartSettings:
		for key, v := range config.Members() {
			names = append(names, strings.TrimSuffix(key+": "+v.Text(), ": "))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name[0] == '$' })
}

func languageServers(config textfile.Value) textfile.Value { return unwrap(config, "lspServers") }

// unwrap returns the object under key, or config if it is bare.
func unwrap(config textfile.Value, key string) textfile.Value {
	if inner := config.Field(key); inner.Kind() == textfile.Object {
		return inner
	}
	return config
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
