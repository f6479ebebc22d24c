package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
	"github.com/plugrack/plugrack/plugins/words"
)

// Survey is what the agents have of their own. Taking it reads their files, and uses no network.
type Survey struct {
	Items []Item // the plugins, then the servers, then the skills
	Left  []Left

	setups []native.Setup
	named  []agent.Name // the agents that the user asked for
}

// Kind is what an Item is.
type Kind = native.Kind

// The kinds of Item.
const (
	KindPlugin = native.Plugin
	KindServer = native.Server
	KindSkill  = native.Skill
)

// Item is a plugin, a server or a skill that could move in. What several agents have is one Item.
type Item struct {
	Kind   Kind     `json:"kind"`
	Name   string   `json:"name"`
	Agents []string `json:"agents"` // those that have it on or, if none does, those that have it
	Off    bool     `json:"off,omitempty"`

	copies []native.Copy // those that are on come first
}

// Optional reports whether it moves only if the user picks it.
func (i Item) Optional() bool { return i.Kind != native.Plugin }

func itemOf(copies []native.Copy) Item {
	item := Item{Kind: copies[0].Kind, Name: copies[0].Name, Off: copies[0].Off, copies: copies}
	for _, n := range copies {
		if n.Off == item.Off {
			item.Agents = store.WithMember(item.Agents, string(n.Agent), true)
		}
	}
	return item
}

// Left is something that stays with its agent, and works there as before.
type Left struct {
	Agent  agent.Name `json:"agent"`
	Kind   string     `json:"kind"` // an Item's, "marketplace", or "settings" for all that the agent has
	Name   string     `json:"name"`
	Reason string     `json:"reason"`
	Fix    fault.Fix  `json:"fix,omitzero"`
	// Failed is set if it could have moved, and may at another try.
	Failed bool `json:"failed,omitempty"`

	err    error
	native native.Copy
}

const allSettings = "settings"

// A refusal is why something cannot move, as against a failure to move it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func leave(name agent.Name, kind, what string, err error) Left {
	_, refused := err.(refusal) //nolint:errorlint // One that is wrapped is a failure.
	problem := fault.Of(err)
	return Left{Agent: name, Kind: kind, Name: what, Reason: problem.Cause, Fix: problem.Fix, Failed: !refused, err: err}
}

func leaveAll(natives []native.Copy, err error) []Left {
	left := make([]Left, len(natives))
	for i, n := range natives {
		left[i] = leave(n.Agent, string(n.Kind), n.ID, err)
		left[i].native = n
	}
	return left
}

// Survey looks at the named agents or, with none, at all that are on the PATH.
func (s *Service) Survey(agents ...string) (*Survey, error) {
	named, err := parseAgents(agents)
	if err != nil {
		return nil, err
	}
	all, err := s.agents.List()
	if err != nil {
		return nil, err
	}
	var names []agent.Name
	for _, a := range all {
		name := agent.Name(a.Name)
		// Any other that is connected may read the same folders of skills, and can be given their successors.
		isKnown := a.Connected || native.Knows(name)
		if slices.Contains(named, name) || len(named) == 0 && isKnown && name.CheckPresent() == nil {
			names = append(names, name)
		}
	}
	survey := &Survey{setups: native.Read(s.agents, s.launcher, names), named: named}
	var natives []native.Copy
	for _, setup := range survey.setups {
		if setup.Err != nil {
			survey.Left = append(survey.Left, leave(setup.Agent, allSettings, "files", setup.Err))
		}
		for _, n := range setup.Copies {
			if err := survey.check(n); err != nil {
				survey.Left = append(survey.Left, leaveAll([]native.Copy{n}, err)...)
			} else {
				natives = append(natives, n)
			}
		}
	}
	survey.group(natives)
	return survey, nil
}

// Importable returns the agents whose own set-up plugrack can read.
func Importable() []agent.Name {
	return slices.DeleteFunc(agent.All(), func(name agent.Name) bool { return !native.Knows(name) })
}

func parseAgents(texts []string) ([]agent.Name, error) {
	var names []agent.Name
	for _, text := range texts {
		name, err := agent.Parse(text)
		if err != nil {
			return nil, err
		}
		if !native.Knows(name) {
			return nil, fault.Unsupported.Errorf("plugrack imports from %s only", words.List(agent.Names(Importable()), "and"))
		}
		if err := name.CheckPresent(); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// check says why a native cannot move, as far as the agents' files tell.
func (s *Survey) check(n native.Copy) error {
	if n.Stays != "" {
		return refuse("%s", n.Stays)
	}
	if err := manifest.ValidName(n.Name); err != nil {
		return refusal{err}
	}
	if n.Kind != native.Plugin || n.Direct.Source != "" {
		return nil
	}
	switch market, known := s.marketplaceOf(n); {
	case !known:
		return refuse("its marketplace is not among those that were added to %s", n.Agent)
	case market.Stays != "":
		return refuse("%s", market.Stays)
	}
	return nil
}

func (s *Survey) setupOf(name agent.Name) native.Setup {
	return s.setups[slices.IndexFunc(s.setups, func(setup native.Setup) bool { return setup.Agent == name })]
}

func (s *Survey) marketplaceOf(n native.Copy) (_ native.Marketplace, known bool) {
	for _, market := range s.setupOf(n.Agent).Marketplaces {
		if market.Name == n.Marketplace {
			return market, true
		}
	}
	return native.Marketplace{}, false
}

var kindOrder = []native.Kind{native.Plugin, native.Server, native.Skill}

// group makes one item of the natives of one name. A plugin has the first right to a name.
func (s *Survey) group(natives []native.Copy) {
	rank := func(n native.Copy) int {
		if n.Off {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(natives, func(a, b native.Copy) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), strings.Compare(a.Name, b.Name), rank(a)-rank(b))
	})
	place := map[string]int{}
	for _, n := range natives {
		i, taken := place[strings.ToLower(n.Name)]
		switch {
		case !taken:
			place[strings.ToLower(n.Name)] = len(s.Items)
			s.Items = append(s.Items, itemOf([]native.Copy{n}))
		case s.Items[i].Kind == n.Kind && s.Items[i].Name == n.Name:
			s.Items[i] = itemOf(append(s.Items[i].copies, n))
		default:
			s.Left = append(s.Left, leaveAll([]native.Copy{n}, nameGoesTo(s.Items[i].copies[0]))...)
		}
	}
}

func nameGoesTo(first native.Copy) error {
	return refuse("its name goes to the %s %s of %s, which is another", first.Kind, first.ID, first.Agent)
}

// Plugins counts the plugins that could move, and names their agents.
func (s *Survey) Plugins() (count int, agents []string) {
	for _, item := range s.Items {
		if item.Optional() {
			continue
		}
		count++
		for _, name := range item.Agents {
			agents = store.WithMember(agents, name, true)
		}
	}
	return count, agents
}
