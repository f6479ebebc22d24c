package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
)

type tool struct {
	name, program string
	commands      func(step) [][]string
	cannot        func(task) bool
}

// findTools returns plugrack first. The vendors' are their native binaries, without npm's wrappers.
func findTools(plugrack, nodeModules string) ([]tool, error) {
	program, err := exec.LookPath(plugrack)
	if err != nil {
		return nil, fmt.Errorf("%w; build it, and name it with -plugrack", err)
	}
	tools := []tool{{name: "plugrack", program: program, commands: plugrackCommands, cannot: func(task) bool { return false }}}
	for _, peer := range []tool{
		{name: "Codex", program: "@openai/codex-*/vendor/*/bin/codex", commands: codexCommands, cannot: task.oneSkill},
		{name: "Claude Code", program: "@anthropic-ai/claude-code-*/claude", commands: claudeCommands, cannot: func(t task) bool { return t.codexCatalog || t.oneSkill() }},
		{name: "skills", program: "skills/bin/cli.mjs", commands: skillsCommands, cannot: func(t task) bool { return !t.oneSkill() }},
	} {
		if nodeModules == "" {
			break
		}
		found, _ := filepath.Glob(filepath.Join(nodeModules, peer.program))
		if len(found) == 0 {
			log.Printf("%s has no %s, so %s is left out; install it with npm", nodeModules, peer.program, peer.name)
			continue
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
	case connect:
		return [][]string{{"agent", "connect", "codex", "--yes"}}
	case installSkill:
		return [][]string{{"install", s.args[0], "--skill", s.args[1], "--yes"}}
	default:
		return [][]string{{"search", "--json"}}
	}
}

func skillsCommands(s step) [][]string {
	if s.verb != installSkill {
		return nil
	}
	return [][]string{{"add", s.args[0], "--skill", s.args[1], "--agent", "codex", "--global", "--yes"}}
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
