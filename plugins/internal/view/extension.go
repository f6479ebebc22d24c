package view

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Extension is how an agent of Gemini CLI's family reads a folder.
type Extension struct {
	Manifest string
	// Unwanted are the files and folders at the root that would make it read the view in another way.
	Unwanted []string
	// OwnEvents are those of its events that Claude lacks. Hooks for them pass as they are.
	OwnEvents []string
}

const (
	commandsDir = "commands"
	agentsDir   = "agents"
)

// geminiFields are what a package's own Gemini manifest may add. The loader reads its servers.
var geminiFields = []string{"contextFileName", "excludeTools", "themes", "plan"}

func (b *builder) writeExtension(c converted) error {
	fields := rawjson.Fields{"name": encode(b.Name), "version": encode(cmp.Or(b.ManifestVersion(), "0.0.0")), "mcpServers": encode(c.Servers)}
	if b.Package.Description != "" {
		fields["description"] = encode(b.Package.Description)
	}
	own := b.Package.OwnManifest(manifest.FormatGemini)
	if own != "" {
		given, err := b.readObject(own)
		if err != nil {
			return err
		}
		fields["contextFileName"] = encode("GEMINI.md")
		for _, field := range geminiFields {
			if given[field] != nil {
				fields[field] = given[field]
			}
		}
	}
	b.clearExtension(own != "")
	b.writeJSON(b.Dialect.Convert.Extension.Manifest, fields)
	b.writeExtensionHooks(c.Hooks)
	for _, a := range c.Subagents {
		b.overlay[path.Join(agentsDir, a.Name+".md")] = subagentFile(a)
	}
	// The author's own translation of a command is the better one.
	return b.writeCommands(slices.DeleteFunc(c.Commands, func(command Command) bool {
		return b.exists(path.Join(commandsDir, command.Name+".toml"))
	}))
}

// clearExtension leaves out what the agent would misread. Some of it is meant for it only if the package has its manifest.
func (b *builder) clearExtension(meant bool) {
	unwanted := append([]string{hooksFile}, b.Dialect.Convert.Extension.Unwanted...)
	if !meant {
		unwanted = append(unwanted, "GEMINI.md", "QWEN.md")
	}
	for _, file := range b.files {
		top, _, _ := strings.Cut(file.Path, "/")
		switch {
		case slices.Contains(unwanted, file.Path), slices.Contains(unwanted, top):
		case path.Dir(file.Path) == agentsDir && manifest.IsMarkdown(file.Path):
		case top == commandsDir && manifest.IsMarkdown(file.Path):
		case !meant && (top == commandsDir || top == "policies") && path.Ext(file.Path) == ".toml":
		default:
			continue
		}
		b.leaveOut(file.Path)
	}
}

func (b *builder) writeExtensionHooks(launcher hookLauncher) {
	const margin = 5 * time.Second // so that plugrack's limit comes first, and is reported
	events := map[string][]json.RawMessage{}
	for _, h := range launcher.native {
		h.handler["command"] = encode(b.expandCommand(h.handler.Text("command"), false))
		events[h.event] = append(events[h.event], h.entry())
	}
	for _, event := range launcher.Events {
		h := hook{group: rawjson.Fields{}, handler: rawjson.Fields{
			"type":    encode("command"),
			"name":    encode(b.prefix() + ":" + event),
			"command": encode("PLUGRACK_HOME=" + commandLine(slices.Concat([]string{b.Store}, launcher.Command, []string{event})...)),
			"timeout": encode((launcher.longest + margin).Milliseconds()),
		}}
		own := b.Dialect.Convert.Events[event]
		events[own] = append(events[own], h.entry())
	}
	if len(events) > 0 {
		b.writeJSON(hooksFile, rawjson.Fields{"hooks": encode(events)})
	}
}

func subagentFile(a convertedSubagent) []byte {
	// These agents fail on a ${name} that they have no value for. A shell reads ${name:-} the same.
	prompt := regexp.MustCompile(`\$\{(\w+)\}`).ReplaceAllString(a.Prompt, "$${$1:-}")
	file := markdown(prompt, "name", a.Name, "description", a.Description)
	if a.Tools == nil {
		return file
	}
	tools := "---\ntools:\n"
	for _, tool := range a.Tools {
		tools += `  - "` + tool + "\"\n"
	}
	return append([]byte(tools), file[len("---\n"):]...)
}

// ExtensionPrompt returns a command's body with the placeholders of Gemini CLI's family.
func (c Command) ExtensionPrompt() string {
	body := regexp.MustCompile("!`([^`\n]+)`").ReplaceAllStringFunc(c.Body, func(written string) string {
		command := written[2 : len(written)-1]
		if strings.Count(command, "{") != strings.Count(command, "}") { // the end of it could not be found
			return written
		}
		return "!{" + command + "}"
	})
	if regexp.MustCompile(`\$[1-9]\b`).MatchString(body) {
		body = "$1, $2 and so on below stand for the words of: $ARGUMENTS\n\n" + body
	}
	return strings.ReplaceAll(body, "$ARGUMENTS", "{{args}}")
}
