package plugins

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/plugrack/plugrack/plugins/gateway"
)

// MCPConfig is the block of settings that makes any MCP client use the installed servers.
type MCPConfig struct {
	Servers map[string]MCPCommand `json:"mcpServers"`
}

// MCPCommand starts the gateway of one server.
type MCPCommand struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// MCPConfig lists the servers that are on, of the named plugins or of all. It holds no secret.
func (m *Manager) MCPConfig(names ...string) (MCPConfig, error) {
	installed, err := m.installedAll(names)
	if err != nil {
		return MCPConfig{}, err
	}
	config := MCPConfig{Servers: map[string]MCPCommand{}}
	launcher := sync.OnceValues(m.hub.Launcher)
	for _, p := range installed {
		for _, server := range m.contents(p).Servers {
			if !p.ServerOn(server.Name) {
				continue
			}
			command, err := launcher()
			if err != nil {
				return MCPConfig{}, err
			}
			config.add(p.Name+"-"+server.Name, MCPCommand{
				Command: command,
				Args:    gateway.Arguments(p.Name, server.Name),
				Env:     map[string]string{"PLUGRACK_HOME": m.Home()}, // some clients pass on no environment
			})
		}
	}
	return config, nil
}

// add keeps to the characters that clients take in a name, and keeps apart
// names that run together, such as a-b with c, and a with b-c.
func (c MCPConfig) add(name string, command MCPCommand) {
	name = strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') {
			return r
		}
		return '-'
	}, name)
	key := name
	for n := 2; c.Servers[key].Command != ""; n++ {
		key = name + "-" + strconv.Itoa(n)
	}
	c.Servers[key] = command
}
