package native

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// carryClaudeRules keeps the user's rules in effect for servers and skills, whose names change when they become
// plugins. A plugin's tools, skills and subagents are named without its marketplace, so rules on them hold as they are.
func carryClaudeRules(r *reader, user claudeSettings, state claudeState) {
	carry := func(settings claudeSettings, file string, writable bool) {
		for i := range r.Copies {
			settings.carryRules(&r.Copies[i], file, writable)
		}
	}
	carry(user, r.home.Path(settingsFile), true)
	for _, root := range r.projects {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			file := filepath.Join(root, ".claude", name)
			if file != r.home.Path(settingsFile) {
				settings, _ := conffile.Read[claudeSettings](file) // Claude passes over a damaged one too
				carry(settings, file, isPrivate(file))
			}
		}
		r.each(Server, func(n *Copy) {
			if slices.Contains(state.Projects[root].DisabledMCPServers, n.Name) {
				key := []string{"projects", root, "disabledMcpServers"}
				n.Carry = append(n.Carry, alter.Alteration{File: agent.ClaudeStateFile(r.home), Key: key, Item: "plugin:" + n.Name + ":" + n.Name})
			}
		})
	}
}

// carryRules gives each rule on n a twin for n's successor. If one that restricts can have none, n stays.
func (s claudeSettings) carryRules(n *Copy, file string, writable bool) {
	lists := map[string][]string{"allow": s.Permissions.Allow, "ask": s.Permissions.Ask, "deny": s.Permissions.Deny}
	for _, list := range []string{"deny", "ask", "allow"} {
		for _, rule := range lists[list] {
			switch twin := claudeTwin(n, rule); {
			case twin == "":
			case writable:
				n.Carry = append(n.Carry, alter.Alteration{File: file, Key: []string{"permissions", list}, Item: twin})
			case list != "allow":
				n.refuse("%s restricts it by a name that would change", paths.Abbreviate(file))
			}
		}
	}
	if n.Kind == Skill && s.SkillOverrides[n.Name] != nil {
		n.refuse("%s overrides it, which Claude does for no plugin's skill", paths.Abbreviate(file))
	}
	for _, groups := range s.Hooks {
		for _, group := range groups {
			if n.Kind == Server && strings.Contains(group.Matcher, claudeServerName(n.Name)) {
				n.refuse("a hook in %s matches its tools by names that would change", paths.Abbreviate(file))
			}
		}
	}
}

// claudeTwin returns the rule that does for n's successor what this one does for n, or "".
func claudeTwin(n *Copy, rule string) string {
	switch n.Kind {
	case Server:
		rest, found := strings.CutPrefix(rule, claudeServerName(n.Name))
		if found && (rest == "" || rest == "*" || strings.HasPrefix(rest, "__")) {
			return strings.TrimSuffix(view.ClaudeToolPrefix(n.Name, n.Name), "__") + rest
		}
	case Skill:
		rest, found := strings.CutPrefix(rule, "Skill("+n.Name)
		if found && (rest == ")" || rest == ":*)" || strings.HasPrefix(rest, " ")) {
			return "Skill(" + n.Name + ":" + n.Name + rest
		}
	}
	return ""
}

// claudeServerName starts the names of the tools of a server that the user has added.
func claudeServerName(server string) string { return "mcp__" + strings.ReplaceAll(server, ".", "_") }
