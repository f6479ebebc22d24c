package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
)

type tool struct {
	name, program string
	commands      func(step) [][]string
	claudeOnly    bool // reads no other kind of catalog
}

// findTools returns plugrack first. The peers are their native binaries, without npm's wrappers.
func findTools(plugrack, nodeModules string) ([]tool, error) {
	program, err := exec.LookPath(plugrack)
	if err != nil {
		return nil, fmt.Errorf("%w; build it, and name it with -plugrack", err)
	}
	tools := []tool{{name: "plugrack", program: program, commands: plugrackCommands}}
	for _, peer := range []tool{
		{name: "Codex", program: "@openai/codex-*/vendor/*/bin/codex", commands: codexCommands},
		{name: "Claude Code", program: "@anthropic-ai/claude-code-*/claude", commands: claudeCommands, claudeOnly: true},
	} {
		if nodeModules == "" {
			break
		}
		found, _ := filepath.Glob(filepath.Join(nodeModules, peer.program))
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no %s; install it with npm", nodeModules, peer.program)
		}
		peer.program = found[0]
		tools = append(tools, peer)
	}
	for i := range tools {
		tools[i].program, err = filepath.Abs(tools[i].program)
		if err != nil {
			return nil, err
		}
	}
	return tools, nil
}

// url is spelt in full, as Claude Code would try SSH first for owner/repo.
func (s step) url() string { return "https://github.com/" + s.args[0] + ".git" }

func (s step) plugins() (names []string) {
	for _, name := range s.args {
		names = append(names, name+"@"+claudeName)
	}
	return names
}

func plugrackCommands(s step) [][]string {
	switch s.verb {
	case add:
		return [][]string{{"marketplace", "add", s.url()}}
	case install:
		return [][]string{append([]string{"install", "--yes", "--disabled"}, s.plugins()...)}
	case refresh:
		return [][]string{{"marketplace", "refresh"}}
	default:
		return [][]string{{"search", "--json"}}
	}
}

func codexCommands(s step) [][]string  { return peerCommands(s, "add", "upgrade") }
func claudeCommands(s step) [][]string { return peerCommands(s, "install", "update") }

func peerCommands(s step, installWord, refreshWord string) (commands [][]string) {
	switch s.verb {
	case add:
		command := []string{"plugin", "marketplace", "add", s.url()}
		for _, folder := range s.sparse {
			command = slices.Concat(command, []string{"--sparse", folder})
		}
		return [][]string{command}
	case install:
		// Neither takes more than one at a time.
		for _, name := range s.plugins() {
			commands = append(commands, []string{"plugin", installWord, name})
		}
		return commands
	case refresh:
		return [][]string{{"plugin", "marketplace", refreshWord}}
	default:
		return [][]string{{"plugin", "list", "--available", "--json"}}
	}
}
