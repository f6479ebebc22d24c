// Package doctor checks the store, the plugins and the agents, and fixes what it can.
package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/plugins/words"
)

// Parts are what a Service needs.
type Parts struct {
	Store    *store.Store
	Contents *contents.Cache
	Catalog  *catalog.Service
	Install  func(store.Scope, change.Hook) *install.Service
	Projects *project.Service
	Agents   *agent.Service
	Changed  change.Hook
}

// Service checks one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	catalog  *catalog.Service
	install  func(store.Scope, change.Hook) *install.Service
	projects *project.Service
	agents   *agent.Service
	changed  change.Hook
}

// New returns a Service. It is made by the Manager.
func New(p Parts) *Service {
	return &Service{
		store: p.Store, contents: p.Contents, catalog: p.Catalog, install: p.Install, projects: p.Projects, agents: p.Agents, changed: p.Changed,
	}
}

// A repairable is a finding that only the network, or the user's leave, can fix.
type repairable struct {
	fault.Finding
	repair func(context.Context) error
}

// Run checks the state, permissions, each package against its digest, the programs that servers
// need, and the agents. It always fixes what needs neither the network nor a choice. With
// repair it also replaces a damaged state, and fetches damaged packages and snapshots again, keeping
// copies of edited files.
func (s *Service) Run(ctx context.Context, repair bool) ([]fault.Finding, error) {
	findings := []fault.Finding{}
	if _, err := os.Stat(s.store.Root()); errors.Is(err, fs.ErrNotExist) {
		return findings, nil
	}
	state, err := s.store.Read()
	if repair && errors.Is(err, fault.Damaged) {
		if err := s.store.Recover(); err != nil {
			return nil, err
		}
		state, err = s.store.Read()
	}
	if err != nil {
		return nil, err
	}
	findings = append(findings, s.checkPermissions()...)
	s.store.Tidy()
	for _, notice := range s.changed(ctx, change.Prune) {
		findings = append(findings, storeFinding(notice))
	}

	damage := slices.Concat(append(parallel.Map(state.Registered(), s.checkSnapshot), parallel.Map(withReplaced(state.Installed()), s.checkPackage)...)...)
	findings = append(findings, parallel.Map(damage, func(r repairable) fault.Finding {
		if repair {
			return r.attempt(ctx)
		}
		return r.Finding
	})...)

	records, err := s.store.Plugins()
	if err != nil {
		return nil, err
	}
	for _, p := range records {
		findings = append(findings, s.checkPrograms(p)...)
	}
	if state.DefaultRuleMigrated {
		findings = append(findings, fault.Finding{Subject: "rules", Problem: policy.MigratedRuleCost, Fix: fault.DropDefaultRule.Of(), Advice: true})
	}
	findings = append(findings, s.checkProjects()...)
	return append(findings, s.agents.Check(ctx)...), ctx.Err()
}

// storeFinding is for something that the store has put right by itself, or else has failed to.
func storeFinding(notice fault.Notice) fault.Finding {
	if notice.Fix.Action == "" {
		return fault.Finding{Subject: "store", Problem: notice.Text, Fixed: true}
	}
	return fault.Finding{Subject: "store", Problem: notice.Text, Hint: "remove the cause, or that file"}
}

func (r repairable) attempt(ctx context.Context) fault.Finding {
	err := r.repair(ctx)
	r.Fixed = err == nil
	r.Fix = fault.FixOf(err)
	if err != nil {
		r.Hint = "the repair failed: " + err.Error()
	}
	return r.Finding
}

func (s *Service) checkSnapshot(market *store.Marketplace) []repairable {
	if _, err := s.store.Snapshot(market.Name); err == nil {
		return nil
	}
	finding := fault.Finding{
		Subject: "marketplace " + market.Name, Problem: "its snapshot is missing or damaged",
		Hint: "a repair fetches it again", Fix: fault.Repair.Of(),
	}
	return []repairable{{finding, func(ctx context.Context) error {
		_, err := s.catalog.Refresh(ctx, market.Name)
		return err
	}}}
}

// checkPackage leaves added files alone: servers put caches beside their code.
func (s *Service) checkPackage(p *store.Plugin) []repairable {
	finding := fault.Finding{
		Subject: p.Name, Fix: fault.Repair.Of(),
		Hint: "a repair puts the published files back, and keeps copies of edited ones in " + s.store.KeptRoot(),
	}
	switch edits, err := s.store.Edits(p.Current); {
	case errors.Is(err, fs.ErrNotExist):
		finding.Problem = "its files are gone"
	case err != nil:
		finding.Problem = "its files cannot be checked: " + err.Error()
	case len(edits.Changed) > 0:
		finding.Problem = "files differ from its digest: " + words.Some(edits.Changed)
	case s.contents.Of(p).NPM != nil && !s.store.HasModules(p.Current):
		finding.Problem = "its npm packages are not installed"
		finding.Hint = "a repair runs npm ci --ignore-scripts"
	default:
		return nil
	}
	return []repairable{{finding, func(ctx context.Context) error {
		var scope store.Scope
		if p.Project != nil {
			scope = store.ProjectScope(p.Project.Root)
		}
		installer := s.install(scope, s.changed)
		plan, err := installer.PlanRepair(ctx, p.Name)
		if err == nil {
			_, err = plan.Apply(ctx, install.ApplyOptions{})
		}
		return err
	}}}
}
