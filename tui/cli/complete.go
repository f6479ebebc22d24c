package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/style"
)

// A completer lists what an argument may be, given those before it and what has
// been typed of it. Errors make the list empty: a shell has no place to show them.
type completer func(m *plugins.Manager, args []string, typed string) []string

// completes completes each argument with the completer at its position.
func (a *app) completes(completers ...completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(completers) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completesAll(completers[len(args)])(cmd, args, typed)
	}
}

// completesAll completes any number of arguments alike.
func (a *app) completesAll(complete completer) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		m, err := a.openHere()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		defer m.Close()
		return slices.DeleteFunc(complete(m, args, typed), func(word string) bool {
			return !strings.HasPrefix(word, typed) || slices.Contains(args, word) || !isPlainWord(word)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// isPlainWord keeps out a foreign name that a shell's completion script might take for syntax.
func isPlainWord(word string) bool {
	return word == style.Clean(word) && !strings.ContainsAny(word, " !\"#$&'()*;<>?[\\]`{|}~")
}

func completesPaths(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// completesTargets completes a marketplace's entry or, once it looks like one, a path.
func (a *app) completesTargets() cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if strings.IndexAny(typed, "./~") == 0 {
			return completesPaths(cmd, args, typed)
		}
		return a.completesAll(entryNames)(cmd, args, typed)
	}
}

func oneOf(list ...string) completer {
	return func(*plugins.Manager, []string, string) []string { return slices.Clone(list) }
}

func entryNames(m *plugins.Manager, _ []string, typed string) []string {
	entries, _ := m.Catalog.Entries()
	uses := map[string]int{}
	for _, e := range entries {
		uses[e.Name]++
	}
	return each(entries, func(e catalog.Entry) string {
		if uses[e.Name] > 1 || strings.Contains(typed, "@") {
			return e.Target()
		}
		return e.Name
	})
}

func marketplaceNames(m *plugins.Manager, _ []string, _ string) []string {
	markets, _ := m.Catalog.List()
	return each(markets, func(market catalog.Marketplace) string { return market.Name })
}

// installed completes with what names makes of each installed plugin.
func installed(names ...func(plugins.Report) []string) completer {
	return func(m *plugins.Manager, _ []string, _ string) []string {
		reports, _ := m.Reports.List()
		var list []string
		for _, r := range reports {
			for _, name := range names {
				list = append(list, name(r)...)
			}
		}
		return list
	}
}

func pluginName(r plugins.Report) []string { return []string{r.Name} }

func serverRefs(r plugins.Report) []string {
	return each(r.MCPServers, func(s report.Server) string { return r.Name + "/" + s.Name })
}

func skillRefs(r plugins.Report) []string {
	return each(r.Skills, func(s report.Skill) string { return s.Ref })
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
