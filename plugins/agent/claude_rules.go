package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// carryClaudesRules keeps the user's rules in effect for servers and skills, whose names change when they become
// plugins. A plugin's tools, skills and subagents are named without its marketplace, so rules on them hold as they are.
func carryClaudesRules(r *setupReader, user claudeSettings, state claudeState) {
	carry := func(settings claudeSettings, file string, writable bool) {
		for i := range r.Natives {
			settings.carryRules(&r.Natives[i], file, writable)
		}
	}
	carry(user, r.inHome(settingsFile), true)
	for _, root := range r.projects {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			file := filepath.Join(root, ".claude", name)
			if file != r.inHome(settingsFile) {
				settings, _ := conffile.Read[claudeSettings](file) // Claude passes over a damaged one too
				carry(settings, file, isPrivate(file))
			}
		}
		r.each(NativeServer, func(n *Native) {
			if slices.Contains(state.Projects[root].DisabledMCPServers, n.Name) {
				key := []string{"projects", root, "disabledMcpServers"}
				n.carry = append(n.carry, alteration{File: claudeStateFile(r.home), Key: key, Item: "plugin:" + n.Name + ":" + n.Name})
			}
		})
	}
}

// carryRules gives each rule on n a twin for n's successor. If one that restricts can have none, n stays.
func (s claudeSettings) carryRules(n *Native, file string, writable bool) {
	lists := map[string][]string{"allow": s.Permissions.Allow, "ask": s.Permissions.Ask, "deny": s.Permissions.Deny}
	for _, list := range []string{"deny", "ask", "allow"} {
		for _, rule := range lists[list] {
			switch twin := claudeTwin(n, rule); {
			case twin == "":
			case writable:
				n.carry = append(n.carry, alteration{File: file, Key: []string{"permissions", list}, Item: twin})
			case list != "allow":
				n.stay("%s restricts it by a name that would change", abbreviate(file))
			}
		}
	}
	if n.Kind == NativeSkill && s.SkillOverrides[n.Name] != nil {
		n.stay("%s overrides it, which Claude does for no plugin's skill", abbreviate(file))
	}
	for _, groups := range s.Hooks {
		for _, group := range groups {
			if n.Kind == NativeServer && strings.Contains(group.Matcher, claudeServerName(n.Name)) {
				n.stay("a hook in %s matches its tools by names that would change", abbreviate(file))
			}
		}
	}
}

// claudeTwin returns the rule that does for n's successor what this one does for n, or "".
func claudeTwin(n *Native, rule string) string {
	switch n.Kind {
	case NativeServer:
		rest, found := strings.CutPrefix(rule, claudeServerName(n.Name))
		if found && (rest == "" || rest == "*" || strings.HasPrefix(rest, "__")) {
			return strings.TrimSuffix(view.ClaudeToolPrefix(n.Name, n.Name), "__") + rest
		}
	case NativeSkill:
		rest, found := strings.CutPrefix(rule, "Skill("+n.Name)
		if found && (rest == ")" || rest == ":*)" || strings.HasPrefix(rest, " ")) {
			return "Skill(" + n.Name + ":" + n.Name + rest
		}
	}
	return ""
}

// claudeServerName starts the names of the tools of a server that the user has added.
func claudeServerName(server string) string { return "mcp__" + strings.ReplaceAll(server, ".", "_") }
