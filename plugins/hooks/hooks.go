// Package hooks runs the plugins' hooks that an agent starts through plugrack.
package hooks

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Service runs hooks with the settings in one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, vault *values.Vault) *Service {
	return &Service{store: s, contents: c, vault: vault}
}

// Hook is a plugin's hook that a view starts through plugrack.
type Hook struct {
	Command string
	// Table is a view's file of hooks. With it, Command is the event whose hooks are to run.
	Table string
	// Settings names the plugin whose settings the hook gets as variables, the sensitive ones too.
	Settings  string
	If        string // the permission rule that a tool call must match
	InProject bool
	Context   string // the event's name, if text for the model must move to the top level of the output
}

// Run runs a hook, and returns its exit code.
func (s *Service) Run(ctx context.Context, h Hook, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	env, err := s.settingVariables(h.Settings)
	if err != nil { // the hook may be a guard, so it runs all the same
		_, _ = io.WriteString(stderr, "plugrack: "+fault.Explain(err)+"\n")
	}
	if h.Table != "" {
		return 0, dispatch(ctx, h, env, stdin, stdout)
	}
	return hook.Run{
		Command: h.Command, Env: env, If: h.If, InProject: h.InProject, Context: h.Context,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}.Do(ctx)
}

func dispatch(ctx context.Context, h Hook, env []string, stdin io.Reader, stdout io.Writer) error {
	table, err := safefile.ReadJSON[hook.Table](h.Table)
	if err != nil {
		return err
	}
	if table.Root == "" {
		return fault.Damaged.Errorf("%s is gone, so no %s hook of its plugin has run", h.Table, h.Command).With(fault.Repair)
	}
	input, err := io.ReadAll(stdin)
	if err != nil {
		return err
	}
	verdict, err := table.Dispatch(ctx, h.Command, input, env)
	if err != nil {
		return err
	}
	_, err = stdout.Write(verdict)
	return err
}

// settingVariables puts a value that the user set before one that the agent passed, and that before the default.
func (s *Service) settingVariables(plugin string) ([]string, error) {
	if plugin == "" {
		return nil, nil
	}
	record, err := s.store.Plugin(plugin)
	if errors.Is(err, fault.Unknown) { // it was removed while the session ran
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	stored, err := s.vault.Of(record)
	var env []string
	for _, setting := range s.contents.Of(record).UserConfig {
		name, _, _ := strings.Cut(manifest.OptionVariable(setting.Key, ""), "=")
		if value := cmp.Or(stored[setting.Key], os.Getenv(name), setting.Default); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env, err
}
