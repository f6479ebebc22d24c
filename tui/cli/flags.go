package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/install"
)

// An enum is a flag that takes one of a few words.
type enum struct {
	value   *string
	choices []string
}

func (e enum) String() string { return *e.value }

func (e enum) Type() string { return "WORD" }

func (e enum) Set(word string) error {
	if !slices.Contains(e.choices, word) {
		return fmt.Errorf("choose one of %s", strings.Join(e.choices, ", "))
	}
	*e.value = word
	return nil
}

func enumFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().Var(enum{value, choices}, name, usage+":\n"+strings.Join(choices, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func catalogFlag(cmd *cobra.Command, value *string, usage string) {
	enumFlag(cmd, value, "catalog", usage, marketplace.Kinds()...)
}

func refFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "ref", "", "read this `REF`: a branch, a tag or a commit")
}

// targetFlags are those that say where in its source a plugin is.
func targetFlags(cmd *cobra.Command, ref, path, catalog *string) {
	refFlag(cmd, ref)
	cmd.Flags().StringVar(path, "path", "", "the `DIR` inside the source that holds the plugin")
	catalogFlag(cmd, catalog, "whose entry to take where catalogs disagree")
}

const sourceHelp = `A SOURCE is a repository (owner/repo on GitHub, a git URL, or a GitHub /tree/
link) or a folder (./tools). Append #ref to pick a branch, tag or commit.`

const targetHelp = `A TARGET is a marketplace's entry (name or name@marketplace), any SOURCE, or the
address of an OpenAI plugin, an OpenAPI document or an MCP server.
` + sourceHelp

// answerFlags are those that answer the review of an install.
func answerFlags(cmd *cobra.Command, answers *install.ApplyOptions) {
	cmd.Flags().BoolVar(&answers.Disabled, "disabled", false, "leave it turned off")
	cmd.Flags().BoolVar(&answers.AllowTools, "allow-tools", false, "allow its tools; your agent may still ask")
	cmd.Flags().BoolVar(&answers.AdoptData, "adopt-data", false, "take over the data and secrets of a removed namesake,\nas after moving its folder")
}
