// Package manifest reads a plugin folder, in any format, into one Plugin value.
//
// A package that declares Agent Plugins 1.0.0 is held to that specification's letter.
// The Claude, Codex, Copilot and Cursor formats are read as people write them.
// Nothing here runs, fetches or writes anything.
package manifest

import "encoding/json"

// Limits on a package. Past one, it is refused.
const (
	MaxPackageBytes = 1 << 30
	MaxFiles        = 50_000
	MaxDepth        = 64
	MaxFileBytes    = 8 << 20 // a manifest, an MCP config or a SKILL.md
)

// Format is whose rules a plugin follows. It is empty when the manifest is rejected.
type Format string

// The formats.
const (
	FormatAgentPlugins Format = "agent-plugins"
	FormatClaude       Format = "claude"
	FormatCodex        Format = "codex"
	FormatCopilot      Format = "copilot"
	FormatCursor       Format = "cursor"
	FormatGemini       Format = "gemini" // only ever beside another
	FormatOpenAI       Format = "openai"
	FormatPlain        Format = "plain" // no manifest
)

// Plugin is all that a package declares. Its paths are relative to the plugin root.
// It survives a round trip through JSON, but for Files and Derived.
type Plugin struct {
	Name         string   `json:"name"`
	Version      string   `json:"version,omitempty"`
	Description  string   `json:"description,omitempty"`
	Author       string   `json:"author,omitempty"`
	License      string   `json:"license,omitempty"`
	Homepage     string   `json:"homepage,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	Format       Format   `json:"format"`
	ManifestPath string   `json:"manifestPath,omitempty"` // the main manifest, which gives the identity
	// StartsOff is set if the plugin asks to be installed turned off.
	StartsOff bool `json:"startsOff,omitempty"`

	Skills       []Skill      `json:"skills,omitempty"`
	Servers      []Server     `json:"servers,omitempty"`
	Parts        []Part       `json:"parts,omitempty"`
	UserConfig   []Setting    `json:"userConfig,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Diagnostics  []Diagnostic `json:"diagnostics,omitempty"`
	OpenAI       *OpenAI      `json:"openai,omitempty"`

	Manifests []Manifest `json:"manifests,omitempty"` // all that could be read
	// Readings are by the format of each agent that gets other parts than those above. See [Plugin.For].
	Readings    map[Format]Reading `json:"readings,omitempty"`
	ServerSites []ServerSite       `json:"serverSites,omitempty"`
	Grants      []Grant            `json:"grants,omitempty"`
	HiddenText  []HiddenText       `json:"hiddenText,omitempty"`
	// Headings are those of its commands and subagents, by file.
	Headings map[string]Heading `json:"headings,omitempty"`
	// NestedSkills lie deeper in a folder of skills than the formats allow. Some agents list them all the same.
	NestedSkills []Skill `json:"nestedSkills,omitempty"`
	// SkillRoots are the folders that an agent's own manifest names as its skills, by the agent's format.
	SkillRoots map[Format][]string `json:"skillRoots,omitempty"`

	NPM  *NPM  `json:"npm,omitempty"`
	Gaps []Gap `json:"gaps,omitempty"`

	// Refusal says why the package can never be installed: a rejected manifest, an
	// escaping link, a limit. Having nothing usable is not one, since that depends on the agents.
	Refusal string `json:"refusal,omitempty"`
	// Submodules are those that hold a declared part and are not mounted, as paths in the
	// repository. Mount them and load again.
	Submodules []string `json:"submodules,omitempty"`
	// OptionalSubmodules are others that the plugin's code or skills could read. It installs without them.
	OptionalSubmodules []string `json:"-"`
	Files              []File   `json:"-"`
	Derived            Derived  `json:"-"`
}

// File is one file of a package.
type File struct {
	Path       string // in the package
	Source     string // in the repository, with links resolved
	Executable bool
}

// Skill is a folder with a usable SKILL.md.
type Skill struct {
	Name        string `json:"name"` // safe as one path segment
	Description string `json:"description"`
	Path        string `json:"path"` // its folder; "." for the plugin root
	// Tokens estimates the size of its name and description.
	Tokens int `json:"tokens"`
	// BodyTokens estimates what it costs more once it is used.
	BodyTokens int `json:"bodyTokens"`
	// Heading leaves out what is above: the description, and a name that is the same.
	Heading Heading `json:"heading,omitzero"`
}

// PartKind is a kind of component that only some agents can use.
type PartKind string

// The kinds of part.
const (
	PartCommands     PartKind = "commands"
	PartAgents       PartKind = "agents"
	PartHooks        PartKind = "hooks"
	PartLSP          PartKind = "lsp"
	PartOutputStyles PartKind = "outputStyles"
	PartApps         PartKind = "apps"       // OpenAI-hosted connectors
	PartExtensions   PartKind = "extensions" // Copilot's

	// Only Claude Code has the rest.
	PartMonitors  PartKind = "monitors"  // commands that run beside a session
	PartChannels  PartKind = "channels"  // servers that may put messages into a session
	PartWorkflows PartKind = "workflows" // scripts that drive subagents
	PartThemes    PartKind = "themes"
	PartSettings  PartKind = "settings" // defaults for the session, such as its main agent
	PartBin       PartKind = "bin"      // programs for the shell's PATH
)

// Transferable reports whether a part of this kind can be handed to some agent.
func (k PartKind) Transferable() bool { return k != PartApps && k != PartExtensions }

// Part is a component other than a skill or a server. A plugin may have several of a kind.
type Part struct {
	Kind PartKind `json:"kind"`
	// Path is its file or folder. With Inline it is the manifest that holds it, or empty for a catalog entry.
	Path string `json:"path"`
	// Inline is the value of the manifest's field, where that is a definition and not a path.
	// Hooks are always in the shape of a hooks file: {"hooks": {event: [...]}}.
	Inline json.RawMessage `json:"inline,omitempty"`
	// Files are the commands, agents, output styles, workflows, themes or programs at or under Path.
	Files []string `json:"files,omitempty"`
	// Runs are the command lines that hooks, language servers, monitors or settings start, as written.
	Runs []string `json:"runs,omitempty"`
	// Names are those of the apps, language servers, monitors, channels or settings that it defines.
	Names []string `json:"names,omitempty"`
	// Programs are those that its language servers start, as written.
	Programs []string `json:"programs,omitempty"`
}

// Setting is a value that a plugin asks its user for, and reads as ${user_config.Key}.
type Setting struct {
	Key         string `json:"key"`
	Type        string `json:"type,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Default     string `json:"default,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

// Dependency is another plugin that this one needs.
type Dependency struct {
	Name        string `json:"name"`
	Marketplace string `json:"marketplace,omitempty"` // empty for the plugin's own
	Version     string `json:"version,omitempty"`
}
