package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// errInterrupted is no fault of the agent's: it keeps what it has, and the next command finishes the sync.
var errInterrupted = errors.New("its sync was interrupted")

// A syncRun is one sync of one agent.
type syncRun struct {
	*record
	hub     *hub
	route   route
	rebuild bool // every view, changed or not
	depth   syncDepth
	changed map[string]bool // by plugin
	notices []fault.Notice
}

func (h *hub) newSyncRun(r *record) *syncRun {
	return &syncRun{record: r, hub: h, route: r.Home.Agent.profile().route, changed: map[string]bool{}}
}

// run makes the views match sets, then the agent match the views, and records how that went.
// setsErr is errNoState if the sets are not known.
func (s *syncRun) run(ctx context.Context, sets []Set, setsErr error) outcome {
	start := time.Now()
	path := recordPath(s.hub.options.Store, s.Home.Agent)
	var err error
	switch {
	case s.Leaving:
		err = s.hub.journal(s.Home.Agent).Undo(func() error { return s.syncSets(ctx, nil) })
	case setsErr != nil && len(s.set(UserSet).Written.On) > 0:
		err = fault.With(setsErr, fault.Repair.Of())
	case setsErr != nil:
		err = s.syncSets(ctx, []Set{{Name: UserSet}})
	default:
		err = s.syncSets(ctx, sets)
	}
	s.Interrupted = err != nil && ctx.Err() != nil
	if s.Interrupted {
		err = errInterrupted
	} else {
		s.Problem = fault.Summary(err)
	}
	if err == nil {
		s.Store = s.hub.options.Store
	}
	if len(s.changed) > 0 {
		s.Changed = time.Now()
	}
	if s.upgraded && len(s.changed) > 0 {
		text := "tools now have their native names in " + s.Home.Agent.Title() + "; check any rule that you wrote there for a name that was cut or prefixed"
		s.notices = append(s.notices, fault.Notice{Text: text, Warning: true})
	}
	if s.Leaving && err == nil {
		err = errors.Join(os.RemoveAll(s.hub.site(s.record, "").inStore()), os.Remove(path))
	} else if !isSaved(path, s.record) {
		err = errors.Join(err, s.hub.writeRecord(s.record))
	}
	return outcome{
		Agent: s.Home.Agent, Changed: slices.Sorted(maps.Keys(s.changed)), Notices: s.notices,
		Err: errors.Join(err, s.viewErrors()), Took: time.Since(start),
	}
}

// isSaved reports whether the file at path says what r does.
func isSaved(path string, r *record) bool {
	data, _ := os.ReadFile(path)
	want, _ := json.Marshal(r)
	var have bytes.Buffer
	return json.Compact(&have, data) == nil && bytes.Equal(have.Bytes(), want)
}

func (s *syncRun) syncSets(ctx context.Context, sets []Set) error {
	// Without its config, the names of servers and the owner of the marketplace are unknown.
	c, err := s.route.read(s.Home, "")
	if err != nil {
		return err
	}
	c = s.hub.withoutLeaving(s.Home.Agent, c)
	failures := []error{s.leave(ctx, sets)}
	for _, set := range sets {
		if set.Name == UserSet {
			failures = append(failures, s.syncSet(ctx, c, set))
			continue
		}
		err := s.syncProject(ctx, c, set)
		if err != nil && ctx.Err() != nil {
			return err
		}
		s.set(set.Name).Problem = fault.Summary(err) // which does not fail the user's own plugins
	}
	// The user's set goes last: it knows which keys the config had before.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(s.Sets))) {
		if !slices.ContainsFunc(sets, func(set Set) bool { return set.Name == name }) {
			failures = append(failures, s.dropSet(ctx, c, name))
		}
	}
	return errors.Join(failures...)
}

func (s *syncRun) syncSet(ctx context.Context, c config, set Set) error {
	at := s.hub.site(s.record, set.Name)
	if err := s.route.check(at, c); err != nil {
		return err
	}
	known := s.set(set.Name)
	views := s.hub.plan(s.Home, c, set, known.Views)
	var launcherErr error
	if slices.ContainsFunc(views, func(v *planned) bool { return !v.withheld && v.spec.NeedsLauncher() }) {
		_, launcherErr = s.hub.options.Launcher.Ensure()
	}
	dir := s.route.viewsDir(at)
	deliveries := parallel.Map(views, func(v *planned) Delivery { return s.publish(ctx, dir, v, known.Views[v.plugin.Name]) })
	if err := ctx.Err(); err != nil {
		return err
	}

	earlier := known.Views
	known.Views = make(map[string]Delivery, len(views))
	var offers []builtView
	for i, v := range views {
		d := deliveries[i]
		old := earlier[v.plugin.Name]
		if d.Active() != old.Active() || d.Active() && (d.Folder != old.Folder || s.rebuild) {
			d.Changed = time.Now()
			s.changed[v.plugin.Name] = true
		}
		if d.Folder != "" || d.Problem.Exists() {
			known.Views[v.plugin.Name] = d
		}
		if d.offered() {
			offers = append(offers, builtView{
				name: d.Name, description: v.spec.Package.Description, folder: d.folderIn(dir), on: !d.Off,
				fresh: d.Folder != old.Folder || s.rebuild, data: v.plugin.Data, subagents: d.Subagents, options: v.options(),
			})
		}
	}
	s.notices = append(s.notices, newNotes(s.Home.Agent, earlier, known.Views)...)
	saveErr := s.saveOldVersions(ctx, dir, earlier, known.Views)
	if err := s.route.deliver(at, offers, &known.Written); err != nil {
		return errors.Join(err, saveErr, launcherErr)
	}
	s.sweep(ctx, at, known)
	return errors.Join(s.enter(ctx, at, set.Project, offers), saveErr, launcherErr)
}

func (d Delivery) folderIn(dir string) view.Folder {
	return view.Folder{Dir: filepath.Join(dir, d.Folder), Leaf: d.Leaf}
}

// publish builds a view if its inputs have changed. If that fails, the agent keeps the one that it has.
func (s *syncRun) publish(ctx context.Context, dir string, v *planned, old Delivery) Delivery {
	d := old
	d.Off = v.plugin.Off
	d.Withheld = v.withheld
	d.Problem = fault.Problem{}
	if v.withheld {
		return d
	}
	if v.plugin.Err != nil {
		d.Problem = fault.Summary(v.plugin.Err)
		return d
	}
	d.Servers = v.aliases
	d.Skills = v.skills
	d.Renames = v.notes
	next := Delivery{Folder: v.spec.Name + "-" + v.spec.Digest(dir), Leaf: s.route.leaf(&v.spec)}
	folder := next.folderIn(dir)
	if next.Folder == old.Folder && !s.rebuild && folder.Exists() {
		return d
	}
	result, err := view.Ensure(ctx, &v.spec, folder, s.rebuild)
	if err == nil && old.Version == v.plugin.Version && old.Folder != next.Folder {
		err = old.folderIn(dir).CarryTo(folder)
	}
	if err == nil {
		err = folder.Reuse()
	}
	if err != nil {
		d.Problem = fault.Summary(fmt.Errorf("build its view: %w", err))
		return d
	}
	d.Name = v.spec.Name
	d.Version = v.plugin.Version
	d.Folder = next.Folder
	d.Leaf = next.Leaf
	d.Notes = result.Notes
	d.Subagents = result.Subagents
	return d
}

// saveOldVersions keeps what a plugin wrote into the view of a replaced version.
func (s *syncRun) saveOldVersions(ctx context.Context, dir string, earlier, now map[string]Delivery) error {
	var failures []error
	for plugin, old := range earlier {
		if _, stays := now[plugin]; !stays && old.Active() {
			s.changed[plugin] = true
		}
		if old.Folder != "" && now[plugin].Version != old.Version {
			failures = append(failures, s.save(ctx, old.folderIn(dir)))
		}
	}
	return errors.Join(failures...)
}

func (s *syncRun) save(ctx context.Context, folder view.Folder) error {
	return folder.Save(func(root string, names []string) error {
		notices, err := s.hub.options.Keep(ctx, filepath.Base(folder.Dir)+"-"+string(s.Home.Agent), root, names)
		s.notices = append(s.notices, notices...)
		return err
	})
}

func (s *syncRun) dropSet(ctx context.Context, c config, name string) error {
	at := s.hub.site(s.record, name)
	known := s.set(name)
	if s.route.check(at, c) == nil { // else the agent serves another store
		dir := s.route.viewsDir(at)
		for _, folder := range view.Folders(dir) {
			if err := s.save(ctx, view.FolderAt(filepath.Join(dir, folder))); err != nil {
				return err
			}
		}
		if err := s.route.withdraw(at, &known.Written); err != nil {
			return err
		}
	}
	for plugin, d := range known.Views {
		if d.Active() {
			s.changed[plugin] = true
		}
	}
	delete(s.Sets, name)
	return nil
}
