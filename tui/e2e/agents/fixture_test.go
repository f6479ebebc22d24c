package agents

import (
	"fmt"
	"maps"
	"strings"
)

// hooks returns a hooks.json in Claude's format. Each of events is the result of on.
func hooks(events ...string) string { return `{"hooks": {` + strings.Join(events, ", ") + `}}` }

func on(event, matcher string, handlers ...string) string {
	return fmt.Sprintf(`%q: [{"matcher": %q, "hooks": [%s]}]`, event, matcher, strings.Join(handlers, ", "))
}

func command(line string) string { return `{"type": "command", "command": ` + toJSON(line) + `}` }

// atStart returns a hooks.json that runs a shell command when a session starts.
func atStart(line string) string { return hooks(on("SessionStart", "", command(line))) }

// note returns a shell command that adds a line to a file in the home.
func note(file, text string) string { return fmt.Sprintf(`echo "%s" >>"$HOME/%s"`, text, file) }

// servers returns an .mcp.json. Each of entries is the result of server.
func servers(entries ...string) string {
	return `{"mcpServers": {` + strings.Join(entries, ", ") + `}}`
}

// server declares a server that runs program, and offers the tools that spaces separate.
func server(name, program, tools string, members ...string) string {
	members = append(members, `"command": `+toJSON(program), `"args": `+toJSON(strings.Fields(tools)))
	return fmt.Sprintf(`%q: {%s}`, name, strings.Join(members, ", "))
}

// codexServer declares a server as Codex needs it, which expands no root variable.
func codexServer(name, tools string, members ...string) string {
	return server(name, "sh", "./serve "+tools, append(members, `"cwd": "."`)...)
}

// serve is where a plugin keeps toolServer.
const serve = "${CLAUDE_PLUGIN_ROOT}/serve"

var toolServer = serverScript(legacy, "")

// forAllAgents returns a plugin whose server starts natively in every agent.
func forAllAgents(plugin, name, tools string) files {
	return files{
		claudeManifest: manifest(plugin, "1.0.0"),
		".mcp.json":    servers(server(name, serve, tools)),
		codexManifest:  manifest(plugin, "1.0.0", `"mcpServers": "./codex.json"`),
		"codex.json":   servers(codexServer(name, tools)),
		"serve":        toolServer,
	}
}

// markdown returns a skill, a command or a subagent, with any further lines of front matter.
func markdown(name, body string, fields ...string) string {
	fields = append([]string{"name: " + name, "description: About " + name + "."}, fields...)
	return "---\n" + strings.Join(fields, "\n") + "\n---\n" + body + "\n"
}

// with adds files to a plugin.
func with(plugin, more files) files {
	maps.Copy(plugin, more)
	return plugin
}
