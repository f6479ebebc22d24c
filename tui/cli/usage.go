package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// printUsage is cobra's usage text with the flags wrapped to the terminal. A template would be
// shorter, but with text/template in it the linker keeps every exported method of the program.
func (a *app) printUsage(cmd *cobra.Command) error {
	var sections []string
	section := func(title, body string) {
		if body = strings.TrimRight(body, " \n"); body != "" {
			sections = append(sections, title+"\n"+body)
		}
	}
	usage, others := "  "+cmd.UseLine(), "Available Commands:"
	if cmd.HasAvailableSubCommands() {
		usage += "\n  " + cmd.CommandPath() + " [command]"
	}
	section("Usage:", usage)
	if len(cmd.Aliases) > 0 {
		section("Aliases:", "  "+cmd.NameAndAliases())
	}
	section("Examples:", cmd.Example)
	for _, group := range cmd.Groups() {
		section(group.Title, commandList(cmd, group.ID))
		others = "Additional Commands:"
	}
	section(others, commandList(cmd, ""))
	section("Flags:", cmd.LocalFlags().FlagUsagesWrapped(a.out.Width))
	section("Global Flags:", cmd.InheritedFlags().FlagUsagesWrapped(a.out.Width))
	if cmd.HasAvailableSubCommands() {
		sections = append(sections, fmt.Sprintf(`Use "%s [command] --help" for more information about a command.`, cmd.CommandPath()))
	}
	_, err := fmt.Fprintln(cmd.OutOrStderr(), strings.Join(sections, "\n\n"))
	return err
}

func commandList(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && (cmd.IsAvailableCommand() || cmd.Name() == "help") {
			fmt.Fprintf(&list, "  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
		}
	}
	return list.String()
}
