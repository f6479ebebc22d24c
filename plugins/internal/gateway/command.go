package gateway

import "strings"

// Arguments are those that make plugrack the gateway of one server, with these flags.
func Arguments(plugin, server string, flags ...string) []string {
	args := append([]string{"mcp", "run"}, flags...)
	if strings.HasPrefix(server, "-") {
		args = append(args, "--")
	}
	return append(args, plugin, server)
}
