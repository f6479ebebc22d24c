package store

import "slices"

// Switches are the user's choices, which outlast every change of version.
type Switches struct {
	Disabled      bool     `json:"disabled,omitempty"`
	Pinned        bool     `json:"pinned,omitempty"`
	PinnedRef     string   `json:"pinnedRef,omitempty"` // the ref that the pin was made at, if any
	OffSkills     []string `json:"offSkills,omitempty"`
	OffServers    []string `json:"offServers,omitempty"`
	DirectServers []string `json:"directServers,omitempty"`
	EagerServers  []string `json:"eagerServers,omitempty"` // they start with each session, not at their first use
	Agents        []string `json:"agents,omitempty"`       // none means all
}

// SwitchedLike reports whether s and o say the same, taking each list as a set.
func (s Switches) SwitchedLike(o Switches) bool {
	return s.Disabled == o.Disabled && s.Pinned == o.Pinned && s.PinnedRef == o.PinnedRef &&
		sameSet(s.OffSkills, o.OffSkills) && sameSet(s.OffServers, o.OffServers) &&
		sameSet(s.DirectServers, o.DirectServers) && sameSet(s.EagerServers, o.EagerServers) && sameSet(s.Agents, o.Agents)
}

func sameSet(a, b []string) bool {
	members := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	return slices.Equal(members(a), members(b))
}

// ServerOn reports whether a server is on, and its plugin too.
func (s Switches) ServerOn(name string) bool {
	return !s.Disabled && !slices.Contains(s.OffServers, name)
}

// SkillOn reports whether a skill is on, and its plugin too.
func (s Switches) SkillOn(name string) bool {
	return !s.Disabled && !slices.Contains(s.OffSkills, name)
}

// WithMember returns the sorted set with name in it, or not.
func WithMember(set []string, name string, member bool) []string {
	set = slices.DeleteFunc(set, func(other string) bool { return other == name })
	if member {
		set = append(set, name)
		slices.Sort(set)
	}
	return set
}
