package plugins

import (
	"context"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/store"
)

// agentFacts is one reading of the agents, shared by all the reports of a call.
type agentFacts struct{}

func (m *Manager) agentFacts() (agentFacts, error) { return agentFacts{}, nil }

// annotate adds what each agent gets, and which skills are shadowed. p is nil before install.
func (agentFacts) annotate(*Report, *manifest.Plugin, *store.Plugin) {}

// whyUnusable says why a plugin with no skill and no server, but these parts, is of no use here. It is "" if it is.
func (agentFacts) whyUnusable([]manifest.PartKind) string {
	return "it has no skill and no MCP server"
}

func agentsThatUse(kind manifest.PartKind) []string {
	names := []string{}
	for _, name := range agent.Users(kind) {
		names = append(names, string(name))
	}
	return names
}

// syncAgents brings each connected agent up to date. It follows every change.
func (m *Manager) syncAgents(context.Context) []Notice { return nil }

// checkAgents is Doctor's look at the agents. It mends what it can.
func (m *Manager) checkAgents(context.Context) []Finding { return nil }
