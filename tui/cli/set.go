package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/setup"
	"github.com/plugrack/plugrack/tui/style"
)

// The Manager's own limit on a value is lower, and names itself.
const mostInput = 1 << 20

func (a *app) set() *cobra.Command {
	var unset bool
	cmd := &cobra.Command{
		Use:   "set PLUGIN [KEY]",
		Short: "Store a variable or a secret for a plugin",
		Long: `Store a variable or a secret for a plugin. The value comes from a hidden prompt
or from stdin, never from the command line. An OpenAI plugin's key is "token".
With no KEY, it lists the keys that the plugin reads.`,
		Example: "  printenv GITHUB_TOKEN | plugrack set github GITHUB_TOKEN",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 || strings.Contains(optional(args, 1), "=") {
				return errors.New("give only the key: the value comes from a hidden prompt or stdin, to stay out of the shell's history")
			}
			return takes(1, 2)(cmd, args)
		},
		ValidArgsFunction: a.completes(installed(pluginName), func(m *plugins.Manager, args []string, _ string) []string {
			values, _ := m.Setup.Values(args[0])
			return each(values, func(v setup.Value) string { return v.Key })
		}),
		RunE: a.run(func(ctx context.Context, args []string) error {
			plugin := args[0]
			key := optional(args, 1)
			values, err := a.manager.Setup.Values(plugin)
			switch {
			case err != nil:
				return err
			case unset && key == "":
				return usageError{errors.New("--unset needs a KEY")}
			case unset:
				notices, err := a.manager.Setup.Set(ctx, plugin, key, "")
				return a.conclude(notices, err, "%s has no stored %s now", plugin, key)
			case key == "":
				a.show(values, func() { a.printValues(plugin, values) })
				return nil
			}
			value, err := a.readValue(ctx, key)
			if err != nil {
				return err
			}
			notices, err := a.manager.Setup.Set(ctx, plugin, key, value)
			return a.conclude(append(unknownKey(plugin, key, values), notices...), err, "%s is stored for %s", key, plugin)
		}),
	}
	cmd.Flags().BoolVar(&unset, "unset", false, "remove the stored value")
	return cmd
}

// unknownKey warns of a likely typing mistake. It is no error: a server may read a variable that its plugin does not declare.
func unknownKey(plugin, key string, values []setup.Value) []fault.Notice {
	var missing []string
	for _, v := range values {
		if v.Key == strings.TrimPrefix(key, "user_config.") {
			return nil
		}
		if v.Missing() {
			missing = append(missing, v.Key)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []fault.Notice{{Warning: true, Text: fmt.Sprintf("%s does not declare %s, and still needs %s", plugin, key, strings.Join(missing, ", "))}}
}

func (a *app) readValue(ctx context.Context, key string) (value string, err error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		value, err = a.readHidden(ctx, "Value of "+style.Clean(key)+" (hidden): ")
	} else {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(stdin{ctx}, mostInput))
		value = string(piped)
	}
	if err == nil && strings.TrimSpace(value) == "" {
		err = fmt.Errorf("the value is empty, so %s stays as it was; --unset removes a value", key)
	}
	return value, err
}

func (a *app) printValues(plugin string, values []setup.Value) {
	if len(values) == 0 {
		a.hint("%s declares no variable or setting.", plugin)
	}
	t := a.out.table("KEY", "STATE", "DESCRIPTION")
	for _, v := range values {
		state := styled("optional", a.out.Dim)
		switch {
		case v.Stored:
			state = styled("stored", a.out.Good)
		case v.Inherited:
			state = plain("in the environment")
		case v.Missing():
			state = styled("missing", a.out.Warn)
		}
		t.add(plain(v.Key), state, plain(cmp.Or(v.Description, v.Title)))
	}
	t.print()
}
