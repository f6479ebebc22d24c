// Package programs says which programs a plugin expects the machine to have.
package programs

import (
	"cmp"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Program is one that a plugin starts and does not bring.
type Program struct {
	Name   string
	Server string // the MCP server that it is; empty for a language server
}

// Of returns the programs of the parts that are on.
func Of(contents *manifest.Plugin, switches store.Switches) []Program {
	var found []Program
	add := func(p Program) {
		isLiteral := !strings.Contains(p.Name, "$") && (path.IsAbs(p.Name) || !strings.ContainsAny(p.Name, "/ "))
		if isLiteral && p.Name != launch.OwnCommand && !switches.Disabled && !slices.Contains(found, p) {
			found = append(found, p)
		}
	}
	for _, server := range contents.Servers {
		if server.Transport == manifest.TransportStdio && switches.ServerOn(server.Name) && server.Env["PATH"] == "" {
			add(Program{Name: server.Command, Server: server.Name})
		}
	}
	for _, part := range contents.AllParts() {
		for _, name := range part.Programs {
			add(Program{Name: name})
		}
	}
	return found
}

// OnPath reports whether this process would find a program.
func OnPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

// packages bring the launchers that most servers use.
var packages = map[string]string{
	"npx": "Node.js", "npm": "Node.js", "node": "Node.js", "uvx": "uv", "bun": "Bun", "bunx": "Bun", "docker": "Docker", "dnx": "the .NET SDK",
}

// Hint says what to install for a program.
func Hint(name string) string { return "install " + cmp.Or(packages[name], name) }
