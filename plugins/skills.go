package plugins

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const skillFile = "SKILL.md"

// Skill is a skill of the current project, of the user or of a plugin.
type Skill struct {
	Name        string      `json:"name"`
	Ref         string      `json:"ref"` // project:<name>, user:<name> or plugin:<plugin>:<name>
	Scope       agent.Scope `json:"scope"`
	Plugin      string      `json:"plugin,omitempty"`
	Description string      `json:"description"`
	Path        string      `json:"path"` // its folder
	// State is ready, shadowed, off, or skipped for one that cannot be read.
	State      activity.State `json:"state"`
	Error      string         `json:"error,omitempty"`
	Agents     []string       `json:"agents"`               // those that it is meant for
	ShadowedBy string         `json:"shadowedBy,omitempty"` // the winner's path
	ShadowedIn []string       `json:"shadowedIn,omitempty"`
	Tokens     int            `json:"tokens"` // the context that it costs in every session, estimated
}

// Skills lists the skills in effect in the current folder, by name. Of namesakes the
// winner comes first: a project's beats the user's own, which beats a plugin's.
func (m *Manager) Skills() ([]Skill, error) {
	records, err := m.installedAll(nil)
	if err != nil {
		return nil, err
	}
	r, err := m.reporter()
	if err != nil {
		return nil, err
	}
	skills := []Skill{}
	for _, own := range r.agents.skills().All {
		skill := Skill{
			Name: own.Name, Ref: string(own.Scope) + ":" + own.Name, Scope: own.Scope, Description: own.Description,
			Path: own.Path, State: activity.Ready, Agents: agentNames(own.Agents), Tokens: own.Tokens,
		}
		if own.Err != nil {
			skill.State, skill.Error = activity.Skipped, own.Err.Error()
		} else if skill.ShadowedBy, skill.ShadowedIn = r.agents.shadow(own.Name, own.Path, own.Agents); skill.ShadowedBy != "" {
			skill.State = activity.Shadowed
		}
		skills = append(skills, skill)
	}
	for _, p := range records {
		report, agents := r.installed(p, m.contents(p)), p.Agents
		if len(agents) == 0 {
			agents = agentNames(agent.All())
		}
		for _, s := range report.Skills {
			skills = append(skills, Skill{
				Name: s.Name, Ref: s.Ref, Scope: agent.ScopePlugin, Plugin: p.Name, Description: s.Description,
				Path: filepath.Join(report.Path, s.Path), State: s.State, Agents: agents,
				ShadowedBy: s.ShadowedBy, ShadowedIn: s.ShadowedIn, Tokens: s.Tokens,
			})
		}
	}
	slices.SortStableFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return skills, nil
}

// FindSkill returns the skill with this Ref or Path, or the one in effect under this bare name.
func (m *Manager) FindSkill(ref string) (Skill, error) {
	skills, err := m.Skills()
	if err != nil {
		return Skill{}, err
	}
	var known []string
	var found *Skill
	for _, s := range skills {
		known = append(known, s.Ref, s.Name)
		if (s.Ref == ref || s.Path == ref || s.Name == ref) && (found == nil || found.State != activity.Ready && s.State == activity.Ready) {
			found = &s
		}
	}
	if found == nil {
		return Skill{}, unknown("skill", ref, known, "plugrack skills lists them")
	}
	return *found, nil
}

// SkillText returns the SKILL.md of the skill that FindSkill finds, as its author wrote it.
func (m *Manager) SkillText(ref string) (string, error) {
	skill, err := m.FindSkill(ref)
	if err != nil {
		return "", err
	}
	text, err := textfile.Read(os.DirFS(skill.Path), skillFile, manifest.MaxFileBytes)
	return string(text), err
}

// OfferedSkillText returns the SKILL.md of a skill as target's source has it, so that it can
// be read before an install. Like Info, it runs and installs nothing.
func (m *Manager) OfferedSkillText(ctx context.Context, target, skill string) (string, error) {
	state, err := m.store.Read()
	if err != nil {
		return "", err
	}
	c, err := m.readOffered(ctx, state, target)
	if err != nil {
		return "", err
	}
	defer c.close()
	var known []string
	for _, s := range c.contents.Skills {
		known = append(known, s.Name)
		i := slices.IndexFunc(c.contents.Files, func(f manifest.File) bool { return f.Path == path.Join(s.Path, skillFile) })
		if i >= 0 && (skill == s.Name || skill == SkillRef(c.name, s.Name)) {
			text, err := textfile.Read(c.tree, c.contents.Files[i].Source, manifest.MaxFileBytes)
			return string(text), err
		}
	}
	return "", unknown("skill", skill, known, "plugrack info "+target+" lists them")
}
