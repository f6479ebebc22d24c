package serve

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/plugrack/plugrack/plugins/internal/gateway"
)

// Config is the block of settings that makes any MCP client use the installed servers.
type Config struct {
	Servers map[string]Command `json:"mcpServers"`
}

// Command starts the gateway of one server.
type Command struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// Config lists the servers that are on, of the named plugins or of all. It holds no secret.
func (s *Service) Config(names ...string) (Config, error) {
	installed, err := s.store.Plugins(names...)
	if err != nil {
		return Config{}, err
	}
	config := Config{Servers: map[string]Command{}}
	launcher := sync.OnceValues(s.program)
	for _, p := range installed {
		for _, server := range s.contents.Of(p).Servers {
			if !p.ServerOn(server.Name) {
				continue
			}
			command, err := launcher()
			if err != nil {
				return Config{}, err
			}
			config.add(p.Name+"-"+server.Name, Command{
				Command: command,
				Args:    gateway.Arguments(p.Name, server.Name),
				Env:     map[string]string{"PLUGRACK_HOME": s.store.Root()}, // some clients pass on no environment
			})
		}
	}
	return config, nil
}

// add keeps to the characters that clients take in a name, and keeps apart
// names that run together, such as a-b with c, and a with b-c.
func (c Config) add(name string, command Command) {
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
