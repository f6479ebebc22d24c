package manifest

// agentRules say where the agent of one manifest format looks in a package.
type agentRules struct {
	format        Format
	manifests     []string // its own, in the order that it tries them
	readsPortable bool     // it takes skills and servers from an Agent Plugins root
	portableDir   string   // where it keeps its other parts in such a package (§8.2)

	searchesSkillsDeeply bool

	serverFiles  []string // it reads the first that exists
	servers      serverPrecedence
	startsInRoot bool // a server with no cwd starts in the plugin, not in the project

	parts      map[PartKind][]string // default places; a kind that is missing is foreign to it
	configsAdd bool                  // a config that the manifest names adds to the default one
}

// serverPrecedence says what an agent does with both a manifest's servers and a file of them.
type serverPrecedence int

const (
	manifestAddsToFile serverPrecedence = iota
	manifestReplacesFile
	fileReplacesManifest
)

const (
	claudeManifest  = ".claude-plugin/plugin.json"
	codexManifest   = ".codex-plugin/plugin.json"
	githubManifest  = ".github/plugin/plugin.json"
	neutralManifest = ".plugin/plugin.json"
	cursorManifest  = ".cursor-plugin/plugin.json"

	vendorMCP  = ".mcp.json"
	githubMCP  = ".github/mcp.json"
	copilotDir = "com.github.copilot"
)

// vendorManifests are in order of precedence. Copilot is the client that reads the two with no vendor in their path.
var vendorManifests = []Manifest{
	{Path: claudeManifest, Format: FormatClaude},
	{Path: codexManifest, Format: FormatCodex},
	{Path: githubManifest, Format: FormatCopilot},
	{Path: neutralManifest, Format: FormatCopilot},
	{Path: portableManifest, Format: FormatCopilot},
	{Path: cursorManifest, Format: FormatCursor},
}

var agents = []agentRules{
	{
		format:      FormatClaude,
		manifests:   []string{claudeManifest},
		serverFiles: []string{vendorMCP},
		configsAdd:  true,
		parts: map[PartKind][]string{
			PartCommands: {"commands"},
			PartAgents:   {"agents"},
			PartHooks:    {"hooks/hooks.json"},
			PartLSP:      {".lsp.json"},
		},
	},
	{
		format:               FormatCodex,
		manifests:            []string{codexManifest},
		readsPortable:        true,
		searchesSkillsDeeply: true,
		serverFiles:          []string{vendorMCP},
		servers:              manifestReplacesFile,
		parts: map[PartKind][]string{
			PartCommands: {"commands"},
			PartHooks:    {"hooks/hooks.json"},
			PartApps:     {".app.json"},
		},
	},
	{
		format:        FormatCopilot,
		manifests:     []string{neutralManifest, portableManifest, githubManifest},
		readsPortable: true,
		portableDir:   copilotDir,
		serverFiles:   []string{vendorMCP, githubMCP},
		servers:       fileReplacesManifest,
		startsInRoot:  true,
		parts: map[PartKind][]string{
			PartCommands: {"commands"},
			PartAgents:   {"agents"},
			PartHooks:    {"hooks/hooks.json", "hooks.json"},
			PartLSP:      {"lsp.json", ".github/lsp.json"},
		},
	},
	{format: FormatGemini, manifests: []string{geminiManifest}},
}

func rulesOf(format Format) (agentRules, bool) {
	for _, agent := range agents {
		if agent.format == format {
			return agent, true
		}
	}
	return agentRules{}, false
}
