package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/tailscale/hujson"
)

// deliver tells the agent what it does not yet know.
func (s *session) deliver(ctx context.Context) error {
	if other := s.config.marketplace; other != "" && !s.market.is(other) && !isGone(other) {
		if s.Leaving {
			return nil
		}
		return fmt.Errorf("%s already has a marketplace named %s, at %s; disconnect it from that store first", s.Home.Agent, marketplaceName, other)
	}
	if s.guard.interrupted() {
		if err := s.guard.restore(s.mergeLate); err != nil {
			return err
		}
	}
	s.believeConfig()
	if s.Registered && !s.Leaving && len(s.toInstall())+len(s.toUninstall()) == 0 {
		return nil
	}
	if err := s.guard.save(); err != nil {
		return err
	}
	err := s.runCLI(ctx)
	if s.Leaving && errors.Is(err, ErrMissing) {
		err = s.leaveWithoutCLI(err)
	}
	err = errors.Join(err, s.guard.restore(s.merge))
	if s.Leaving && err == nil {
		return s.clearTraces()
	}
	if c, err := s.profile.readConfig(s.Home.Dir); err == nil && s.market.is(c.marketplace) {
		s.Visible = true
	}
	return err
}

// isGone reports whether a marketplace was a folder that is no more, as after a move of the store.
func isGone(source string) bool {
	_, err := os.Stat(source)
	return filepath.IsAbs(source) && errors.Is(err, os.ErrNotExist)
}

// believeConfig corrects the record after a crash, or a change made in the agent itself.
func (s *session) believeConfig() {
	if here := s.market.is(s.config.marketplace); here || s.Visible {
		s.Registered = here
	}
	for name := range s.Installed {
		if _, listed := s.config.plugins[pluginID(name)]; s.Visible && !listed {
			delete(s.Installed, name)
		}
	}
	for _, name := range s.config.views() {
		if _, known := s.Installed[name]; !known || !s.Registered {
			s.Installed[name] = ""
		}
	}
}

// toInstall lists plugins. One that the user has turned off in the agent waits: to install it would turn it on.
func (s *session) toInstall() []string {
	var plugins []string
	for plugin, d := range s.Views {
		has := s.Installed[d.Name]
		if d.Hash != "" && (has == "" || s.profile.copies && has != d.Hash) && !s.config.turnedOff(d.Name) {
			plugins = append(plugins, plugin)
		}
	}
	slices.Sort(plugins)
	return plugins
}

// toUninstall lists views.
func (s *session) toUninstall() []string {
	unwanted := maps.Clone(s.Installed)
	for _, d := range s.Views {
		if d.Hash != "" {
			delete(unwanted, d.Name)
		}
	}
	return slices.Sorted(maps.Keys(unwanted))
}

func (s *session) runCLI(ctx context.Context) error {
	var failed error
	for _, name := range s.toUninstall() {
		if err := s.uninstall(ctx, name); endsSession(err) {
			return err
		} else if err != nil {
			failed = errors.Join(failed, err)
		}
	}
	if s.Leaving {
		if failed != nil { // Codex would go on running what is left
			return failed
		}
		return s.unregister(ctx)
	}
	if err := s.register(ctx); err != nil {
		return errors.Join(failed, err)
	}
	for _, plugin := range s.toInstall() {
		d := s.Views[plugin]
		err := s.cli.run(ctx, s.profile.install, pluginID(d.Name))
		if endsSession(err) {
			return errors.Join(failed, err)
		}
		if d.Error = errorText(err); err == nil {
			s.Installed[d.Name], s.changed[plugin], d.Changed = d.Hash, true, time.Now()
		} else {
			delete(s.changed, plugin)
		}
		s.Views[plugin] = d
	}
	return failed
}

func (s *session) uninstall(ctx context.Context, name string) error {
	// Only a copy outlasts its marketplace, and Claude keeps a note of each plugin that is uninstalled by name.
	if s.profile.uninstall != "" && (s.profile.copies || !s.Leaving) {
		if err := s.cli.run(ctx, s.profile.uninstall, pluginID(name)); err != nil {
			return err
		}
	}
	delete(s.Installed, name)
	return nil
}

func (s *session) register(ctx context.Context) error {
	if s.Registered {
		return nil
	}
	// Codex and Copilot refuse a second place for a name.
	if err := s.unregister(ctx); err != nil {
		return err
	}
	err := s.cli.run(ctx, "marketplace", "add", s.market.dir)
	s.Registered = err == nil
	return err
}

func (s *session) unregister(ctx context.Context) error {
	if !s.Registered && s.config.marketplace == "" {
		return nil
	}
	err := s.cli.run(ctx, s.profile.unregister...)
	s.Registered = s.Registered && err != nil
	return err
}

// leaveWithoutCLI lets go of an agent that has been uninstalled, as far as that can be done for it.
func (s *session) leaveWithoutCLI(missing error) error {
	if !s.profile.editable() && (s.config.marketplace != "" || len(s.config.views()) > 0) {
		return fmt.Errorf("%w; put it back, or delete the tables that name %s from the config in %s", missing, marketplaceName, s.Home.Dir)
	}
	s.Registered = false
	clear(s.Installed)
	return nil
}

func (s *session) merge(saved, written []byte) ([]byte, error) {
	if s.profile.editable() {
		return mergeSettings(saved, written, s.tidy)
	}
	text, err := keepComments(string(saved), string(written))
	return []byte(text), err
}

// mergeLate is merge after a crash. The user may have edited the file since, so what it lacks stays out.
func (s *session) mergeLate(saved, written []byte) ([]byte, error) {
	switch {
	case len(bytes.TrimSpace(written)) == 0: // the CLI died as it wrote
		return saved, nil
	case !s.profile.editable():
		return s.merge(saved, written)
	}
	return restoreComments(saved, written)
}

// tidy takes from the settings what the CLIs leave there.
func (s *session) tidy(settings *hujson.Object) {
	kept := map[string]bool{}
	for name := range s.Installed {
		kept[pluginID(name)] = true
	}
	for _, d := range s.Views {
		kept[pluginID(d.Name)] = kept[pluginID(d.Name)] || d.Hash != ""
	}
	dropMembers(asObject(member(settings, pluginsKey)), func(id string) bool { return isOurs(id) && !kept[id] })
	if s.Leaving && !s.Registered {
		dropMembers(asObject(member(settings, marketplacesKey)), isOurs)
		dropMembers(settings, func(key string) bool {
			return slices.Contains(s.Absent, key) && isBare(asObject(member(settings, key)))
		})
	}
}

// clearTraces removes the agent's copies of views, and what is empty and exists only because of them.
func (s *session) clearTraces() error {
	_ = os.RemoveAll(filepath.Join(s.Home.Dir, "plugins", "cache", marketplaceName))
	data := filepath.Join(s.Home.Dir, "plugin-data", marketplaceName)
	entries, _ := os.ReadDir(data)
	for _, entry := range entries {
		_ = syscall.Rmdir(filepath.Join(data, entry.Name()))
	}
	_ = syscall.Rmdir(data)
	if slices.Contains(s.Absent, "") {
		if text, err := os.ReadFile(s.guard.path); err == nil && len(bytes.Trim(text, "{}\n")) == 0 {
			_ = os.Remove(s.guard.path)
		}
	}
	if s.profile.forget != nil {
		return s.profile.forget(s.Home)
	}
	return nil
}

func endsSession(err error) bool {
	return errors.Is(err, ErrMissing) || errors.Is(err, ErrTimeout) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
