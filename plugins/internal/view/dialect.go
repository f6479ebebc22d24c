package view

import (
	"slices"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// Dialect is how one agent reads a package. Its zero values describe Claude Code, whose format the others borrow.
type Dialect struct {
	Agent  string
	Title  string
	Format manifest.Format

	// Manifests are the vendors' manifests that it reads; the first that exists wins.
	Manifests []string
	// Portable is set if it takes an Agent Plugins manifest over those. It then
	// finds skills and servers only, and the parts in PortableDir if that is set.
	Portable    bool
	PortableDir string
	// ServerFiles are where it finds servers that no manifest names, beside .mcp.json.
	ServerFiles []string
	// AdaptServer puts an entry in the agent's own terms, or says why the agent cannot reach a direct server.
	AdaptServer func(entry *ServerEntry, server manifest.Server) error

	// ToolPrefix is what stands before a tool's name for the model and in a hook's matcher.
	ToolPrefix func(plugin, server string) string
	// GrantPrefix is the same in a subagent's list of tools, if it differs.
	GrantPrefix func(plugin, server string) string

	// Variables are the names of the root and data folders that it sets for a hook.
	Variables []string
	// LiteralText is set if it fills no placeholder in a skill, a command or a subagent, and has no plugin settings.
	LiteralText bool
	// StrictSkills is set if it drops a skill whose name or description breaks the Agent Skills specification.
	StrictSkills bool
	// NestedSkills is where it finds skills below those that lie directly in a folder of skills.
	NestedSkills SkillSearch
	// SkillPolicy is the file in a skill's folder that stands for disable-model-invocation, if it ignores that field.
	SkillPolicy string
	// CommandSkills is the folder of the skills that stand for commands, if it has no commands.
	CommandSkills string
	// FlatCommands is set if it looks for commands in no sub-folder.
	FlatCommands bool
	// ExportSubagent writes the file by which it takes a subagent from outside a plugin, if it takes none from inside.
	ExportSubagent func(Subagent) ([]byte, error)

	Hooks HookDialect

	// Convert is set if it reads no vendor's manifest. Of the fields above, those on manifests, commands, subagents and hooks then have no meaning.
	Convert *Conversion
}

// HookDialect is how an agent runs hooks.
type HookDialect struct {
	// CamelCase is set if its own hooks have events such as sessionStart. All agents read Claude's.
	CamelCase bool
	// Lacks are the types of Claude's handlers that it cannot run.
	Lacks []string
	// NoEmptyMatcher is set if an empty matcher can turn off the whole file.
	NoEmptyMatcher bool
	// ShellOnly is set if it ignores a handler's "args".
	ShellOnly bool
	// IgnoresIf is set if it runs a handler whatever its "if" says.
	IgnoresIf bool
	// StartsInRoot is set if it runs a hook in the plugin's folder, and not in the project.
	StartsInRoot bool
	// TopLevelContext is set if it takes text for the model only from a top-level additionalContext.
	TopLevelContext bool
}

// Subagent is a plugin's agent, in the fields that every format has.
type Subagent struct {
	Name         string
	Description  string
	Instructions string
	ReadOnly     bool // its tools are limited, and none of them edits a file or runs a command
}

func (d *Dialect) sets(variable string) bool { return slices.Contains(d.Variables, variable) }
