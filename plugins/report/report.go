// Package report says all that is known of a plugin, before its install or after.
package report

import (
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Report is all that is known of one plugin: before install the pre-check,
// and after it the load state. Its text is foreign; clean it before showing it.
type Report struct {
	Name        string          `json:"name"`
	Version     string          `json:"version"`
	Description string          `json:"description"`
	Author      string          `json:"author"`
	License     string          `json:"license"`
	Homepage    string          `json:"homepage,omitempty"`
	Tags        []string        `json:"tags"`
	Format      manifest.Format `json:"format"`
	Manifest    string          `json:"manifest,omitempty"` // the one that was read
	Source      string          `json:"source"`
	Marketplace string          `json:"marketplace"`
	Entry       string          `json:"entry,omitempty"` // its name in the marketplace
	Commit      string          `json:"commit"`
	Digest      string          `json:"digest,omitempty"`

	Installable bool      `json:"installable"`
	Reason      string    `json:"reason"`       // why not
	Fix         fault.Fix `json:"fix,omitzero"` // for Reason

	Installed   bool      `json:"installed"`
	Enabled     bool      `json:"enabled"`
	Pinned      bool      `json:"pinned"`
	Linked      bool      `json:"linked"` // it follows the edits in the folder that Source names
	Path        string    `json:"path"`
	DataPath    string    `json:"dataPath"`
	InstalledAt time.Time `json:"installedAt,omitzero"`
	// Project is the root of the repository whose plugin it is, or "" for one of the user's own.
	Project string `json:"project,omitempty"`
	// Replaces is the version of the user's namesake, which a project's plugin takes the place of.
	Replaces *Revision `json:"replaces,omitempty"`
	// OffByProject is set for a plugin of the user's that the current project turns off.
	OffByProject bool `json:"offByProject,omitempty"`
	// State is that of its worst part. It is empty before install.
	State    activity.State `json:"state,omitempty"`
	Previous *Revision      `json:"previous,omitempty"` // what a rollback returns to
	// Update is the version or short commit that the last check found.
	Update string `json:"update,omitempty"`
	// UpdateProblem says why it cannot be updated: the check failed, or it left its catalog.
	UpdateProblem string    `json:"updateProblem,omitempty"`
	UpdateFix     fault.Fix `json:"updateFix,omitzero"`

	// Lacks are what keeps it from working in full. Before install, they are what would.
	Lacks []Lack `json:"lacks,omitempty"`

	Powers       []Power               `json:"powers,omitempty"`
	Skills       []Skill               `json:"skills"`
	MCPServers   []Server              `json:"mcpServers"`
	OtherParts   []Part                `json:"otherParts"`
	LimitedTo    []string              `json:"limitedTo,omitempty"` // the agents that it is for, if not all
	Agents       []Agent               `json:"agents"`
	Costs        []Cost                `json:"costs"` // in each connected agent, or in the first three until there is one
	Settings     []manifest.Setting    `json:"settings,omitempty"`
	Dependencies []manifest.Dependency `json:"dependencies,omitempty"`
	Alternatives []Alternative         `json:"alternatives,omitempty"`
	Diagnostics  []manifest.Diagnostic `json:"diagnostics"`
	OpenAI       *manifest.OpenAI      `json:"openai,omitempty"`
}

// Revision is the version that r describes.
func (r Report) Revision() Revision { return Revision{r.Version, r.Commit, r.Digest} }

// Failed reports whether a part that is on did not load, or was skipped as invalid.
func (r Report) Failed() bool {
	return r.State.NeedsUser() || r.State != activity.Off && slices.ContainsFunc(r.Diagnostics,
		func(d manifest.Diagnostic) bool { return d.Severity == manifest.SeverityError })
}

// Skill is one valid skill.
type Skill struct {
	Name        string         `json:"name"`
	Ref         string         `json:"ref"`
	Description string         `json:"description"`
	Path        string         `json:"path"`
	State       activity.State `json:"state"`
	ShadowedBy  string         `json:"shadowedBy,omitempty"` // the winner's path
	ShadowedIn  []string       `json:"shadowedIn,omitempty"` // the agents in which it loses
	// Tokens estimates the size of its name and description, and BodyTokens what using it adds.
	Tokens     int `json:"tokens"`
	BodyTokens int `json:"bodyTokens"`
}

// Server is one validly defined MCP server.
type Server struct {
	Name      string             `json:"name"`
	Transport manifest.Transport `json:"transport"`
	// State is queued for a server that was never loaded; then Seen is zero.
	State activity.State `json:"state"`
	Tools int            `json:"tools"`
	Error string         `json:"error"`

	Target    string              `json:"target"` // the command line or URL, with no variable expanded
	Variables []manifest.Variable `json:"variables"`
	Missing   []string            `json:"missing,omitempty"` // what set-up must give
	Stderr    []string            `json:"stderr,omitempty"`
	Seen      time.Time           `json:"seen,omitzero"`
	SeenBy    string              `json:"seenBy,omitempty"`    // an agent, or activity.ByCheck
	RunningIn []string            `json:"runningIn,omitempty"` // the agents that run it now
	IdleIn    []string            `json:"idleIn,omitempty"`    // those that have its tools, and will start it at its first use
	Eager     bool                `json:"eager,omitempty"`     // the user has it start with each session
	Direct    bool                `json:"direct,omitempty"`    // agents reach it without the gateway
}

// Part is a part that only some agents can use.
type Part struct {
	Kind   manifest.PartKind `json:"kind"`
	Path   string            `json:"path"`
	Agents []string          `json:"agents"`
	Runs   []string          `json:"runs,omitempty"`  // the commands that it starts
	Files  []string          `json:"files,omitempty"` // its commands, subagents, workflows and the like
	Names  []string          `json:"names,omitempty"` // what a config file defines
}

// Alternative is the folder that another of the marketplace's catalogs gives for the same plugin.
type Alternative struct {
	Catalog string `json:"catalog"` // pick it with install.Options.Catalog
	Source  string `json:"source"`
}

// SkillRef names a plugin's skill.
func SkillRef(plugin, skill string) string { return "plugin:" + plugin + ":" + skill }
