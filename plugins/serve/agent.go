package serve

import "github.com/plugrack/plugrack/plugins/agent"

// hostOf returns how a connected agent runs a plugin's servers. For any other client that is the zero value.
func hostOf(name string) agent.Host {
	known, err := agent.Parse(name)
	if err != nil {
		return agent.Host{}
	}
	return known.Host()
}
