// Package skills lists the skills that are in effect in a folder, and reads their text.
package skills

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
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
)

// Service works on the skills of one store, the user and the current project.
type Service struct {
	store   *store.Store
	offers  *offer.Finder
	agents  *agent.Service
	reports *report.Service
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, offers *offer.Finder, agents *agent.Service, reports *report.Service) *Service {
	return &Service{store: s, offers: offers, agents: agents, reports: reports}
}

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

// List lists the skills in effect in the current folder, by name. Of namesakes the
// winner comes first: a project's beats the user's own, which beats a plugin's.
func (s *Service) List() ([]Skill, error) {
	plugins, err := s.reports.List()
	if err != nil {
		return nil, err
	}
	overview := s.agents.Overview()
	skills := []Skill{}
	for _, own := range overview.Skills().All {
		skill := Skill{
			Name: own.Name, Ref: string(own.Scope) + ":" + own.Name, Scope: own.Scope, Description: own.Description,
			Path: own.Path, State: activity.Ready, Agents: agent.Names(own.Agents), Tokens: own.Tokens,
		}
		if own.Err != nil {
			skill.State = activity.Skipped
			skill.Error = own.Err.Error()
		} else {
			skill.ShadowedBy, skill.ShadowedIn = overview.Shadow(own.Name, own.Path, own.Agents)
		}
		if skill.ShadowedBy != "" {
			skill.State = activity.Shadowed
		}
		skills = append(skills, skill)
	}
	for _, p := range plugins {
		agents := p.LimitedTo
		if len(agents) == 0 {
			agents = agent.Names(agent.All())
		}
		for _, skill := range p.Skills {
			skills = append(skills, Skill{
				Name: skill.Name, Ref: skill.Ref, Scope: agent.ScopePlugin, Plugin: p.Name, Description: skill.Description,
				Path: filepath.Join(p.Path, skill.Path), State: skill.State, Agents: agents,
				ShadowedBy: skill.ShadowedBy, ShadowedIn: skill.ShadowedIn, Tokens: skill.Tokens,
			})
		}
	}
	slices.SortStableFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return skills, nil
}

// Find returns the skill with this Ref or Path, or the one in effect under this bare name.
func (s *Service) Find(ref string) (Skill, error) {
	skills, err := s.List()
	if err != nil {
		return Skill{}, err
	}
	var known []string
	var found *Skill
	for _, skill := range skills {
		known = append(known, skill.Ref, skill.Name)
		if (skill.Ref == ref || skill.Path == ref || skill.Name == ref) && (found == nil || found.State != activity.Ready && skill.State == activity.Ready) {
			found = &skill
		}
	}
	if found == nil {
		return Skill{}, fault.NotFound("skill", ref, known, fault.ListSkills.Of())
	}
	return *found, nil
}

// Text returns the SKILL.md of the skill that Find finds, as its author wrote it.
func (s *Service) Text(ref string) (string, error) {
	skill, err := s.Find(ref)
	if err != nil {
		return "", err
	}
	text, err := textfile.Read(os.DirFS(skill.Path), manifest.SkillFile, manifest.MaxFileBytes)
	return string(text), err
}

// OfferedText returns the SKILL.md of a skill as target's source has it, so that it can
// be read before an install. It runs and installs nothing.
func (s *Service) OfferedText(ctx context.Context, target, name string) (string, error) {
	state, err := s.store.Read()
	if err != nil {
		return "", err
	}
	c, err := s.offers.Fetch(ctx, state, offer.Target{Text: target}, false)
	if err != nil {
		return "", err
	}
	defer c.Close()
	var known []string
	for _, skill := range c.Contents.Skills {
		if name == skill.Name || name == report.SkillRef(c.Name, skill.Name) {
			text, err := textfile.Read(c, path.Join(skill.Path, manifest.SkillFile), manifest.MaxFileBytes)
			return string(text), err
		}
		known = append(known, skill.Name)
	}
	return "", fault.NotFound("skill", name, known, fault.Info.Of(target))
}
