package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/checkout"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Project says where a set holds.
type Project struct {
	Key string // by which a gateway finds the set
	// Roots are those of the work trees that have this set.
	Roots []string
	// Off names, by set, the plugins that must not run there: the user's namesakes, and those that the project turns off.
	Off map[string][]string
}

func projectSet(key string) string { return UserSet + "-" + key }

// A workTree is one work tree of a project, with what an agent should run in it.
type workTree struct {
	checkout.Checkout
	offers []builtView
	off    []string // the ids of other sets' views
}

func (t workTree) switches(at site) localSwitches {
	wanted := localSwitches{}
	for _, id := range t.off {
		wanted[id] = false
	}
	for _, o := range t.offers {
		wanted[at.id(o.name)] = o.on
	}
	return wanted
}

// firstHas reports whether the set of the repository's first work tree, which is another than t's, has this view.
func (t workTree) firstHas(view string) bool {
	return slices.Contains(t.off, site{set: firstTreeSet(t.Checkout)}.id(view))
}

func firstTreeSet(tree checkout.Checkout) string {
	return projectSet(store.ProjectScope(tree.Main()).Key)
}

// leave takes each set out of the work trees that no longer have it. It comes
// before any set enters, since another may take the same file over.
func (s *syncRun) leave(ctx context.Context, sets []Set) error {
	var failures []error
	for name, known := range s.Sets {
		i := slices.IndexFunc(sets, func(set Set) bool { return set.Name == name })
		for root := range known.Trees {
			if i < 0 || sets[i].Err == nil && !slices.Contains(sets[i].Project.Roots, root) {
				failures = append(failures, s.updateWorkTree(ctx, s.hub.site(s.record, name), workTree{Checkout: checkout.At(root)}))
			}
		}
	}
	return errors.Join(failures...)
}

// enter has the agent run a project's set in its work trees.
func (s *syncRun) enter(ctx context.Context, at site, project *Project, offers []builtView) error {
	if project == nil {
		return nil
	}
	var failures []error
	for _, root := range project.Roots {
		failures = append(failures, s.updateWorkTree(ctx, at, workTree{checkout.At(root), offers, s.viewIDs(project.Off)}))
	}
	return errors.Join(failures...)
}

func (s *syncRun) updateWorkTree(ctx context.Context, at site, tree workTree) error {
	known := s.set(at.set)
	before := known.Trees[tree.Root]
	var after localSwitches
	if disk.Exists(tree.Root) {
		var err error
		after, err = s.route.enter(at, tree, before)
		if err != nil {
			return err
		}
	}
	if len(after) == 0 {
		delete(known.Trees, tree.Root)
		return nil
	}
	if !maps.Equal(before, after) {
		s.notices = append(s.notices, s.Home.noticesFor(ctx, tree.Checkout, len(before) == 0)...)
	}
	if known.Trees == nil {
		known.Trees = map[string]localSwitches{}
	}
	known.Trees[tree.Root] = after
	return nil
}

// viewIDs returns how the agent's config names these plugins, which need not be installed.
func (r *record) viewIDs(bySet map[string][]string) []string {
	var ids []string
	for set, plugins := range bySet {
		for _, plugin := range plugins {
			if known := r.Sets[set]; known != nil {
				plugin = cmp.Or(known.Views[plugin].Name, plugin)
			}
			ids = append(ids, site{set: set}.id(plugin))
		}
	}
	slices.Sort(ids)
	return ids
}

// noticesFor says what the user must know once the agent's file in a work tree has changed.
func (h Home) noticesFor(ctx context.Context, tree checkout.Checkout, first bool) []fault.Notice {
	var notices []fault.Notice
	if file := h.Agent.profile().route.projectFile(); file != "" && tree.Tracks(ctx, file) {
		text := fmt.Sprintf("git tracks %s, and %s has no other file for a project's plugins; leave plugrack's lines in it out of your commits",
			filepath.Join(tree.Root, file), h.Agent.Title())
		notices = append(notices, fault.Notice{Text: text, Warning: true})
	}
	if err := h.checkTrust(tree.Main()); first && err != nil {
		notices = append(notices, fault.Warnings(err)...)
	}
	return notices
}

// checkTrust fails if the agent ignores a repository's files until its user trusts the folder. Only the user may say so.
func (h Home) checkTrust(root string) error {
	if trusts := h.Agent.profile().trusts; trusts == nil || trusts(h, root) {
		return nil
	}
	return fault.Disabled.Errorf("%s gets a project's plugins only in a folder that you trust; start it in %s, and say yes when it asks", h.Agent.Title(), root)
}
