package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/tui/style"
)

const noMarketplaces = "No marketplace is added. Try: plugrack marketplace add example"

func (a *app) marketplace() *cobra.Command {
	cmd := group("marketplace", "Add, list, refresh and remove marketplaces",
		a.marketplaceAdd(), a.marketplaceList(), a.marketplaceRefresh(),
		a.marketplaceChange("enable", "Show a marketplace's plugins again", "enabled", func(_ context.Context, name string) error {
			return a.manager.Catalog.SetEnabled(name, true)
		}),
		a.marketplaceChange("disable", "Hide a marketplace's plugins; installed ones stay", "disabled", func(_ context.Context, name string) error {
			return a.manager.Catalog.SetEnabled(name, false)
		}),
		a.marketplaceChange("remove", "Forget a marketplace; installed plugins stay", "removed", func(ctx context.Context, name string) error {
			return a.manager.Catalog.Remove(ctx, name)
		}))
	cmd.Aliases = []string{"marketplaces"}
	return cmd
}

func (a *app) marketplaceAdd() *cobra.Command {
	var o catalog.Options
	cmd := &cobra.Command{
		Use:   "add SOURCE",
		Short: "Register a marketplace and take a snapshot of its catalog",
		Long: "Register a marketplace and take a snapshot of its catalog. It installs nothing.\n\n" +
			sourceHelp + "\nIt may also be the URL of a catalog's .json file, or \"example\", a small\nmarketplace that is built in.",
		Example: `  plugrack marketplace add anthropics/claude-plugins-official
  plugrack marketplace add openai/plugins --sparse plugins/linear`,
		Args: takes(1, 1), ValidArgsFunction: completesPaths,
		RunE: a.run(func(ctx context.Context, args []string) error {
			market, err := downloading(ctx, a, func(ctx context.Context) (catalog.Marketplace, error) {
				return a.manager.Catalog.Add(ctx, args[0], o)
			})
			if err != nil {
				return err
			}
			a.show(market, func() {
				a.succeed("%s added, with %s", market.Name, market.Count())
				for _, warning := range market.Warnings {
					a.warn(warning)
				}
				if market.Broken > 0 {
					a.hint("plugrack search shows the broken ones as unusable, and plugrack info NAME says why.")
				}
				a.hint("Next: plugrack search lists them, and plugrack install NAME installs one.")
			})
			return nil
		}),
	}
	refFlag(cmd, &o.Ref)
	cmd.Flags().StringArrayVar(&o.Sparse, "sparse", nil, "limit the snapshot to the folder `PATH`; repeatable")
	cmd.Flags().StringVar(&o.Name, "name", "", "register it under this `NAME`, not the catalog's")
	catalogFlag(cmd, &o.Catalog, "read only this catalog")
	return cmd
}

func (a *app) marketplaceList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the marketplaces",
		Args: takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			markets, err := a.manager.Catalog.List()
			return showList(a, markets, err, a.printMarketplaces)
		}),
	}
}

func (a *app) printMarketplaces(markets []catalog.Marketplace) {
	if len(markets) == 0 {
		a.hint(noMarketplaces)
	}
	t := a.out.table("MARKETPLACE", "PLUGINS", "STATE", "REFRESHED", "SOURCE", "REF")
	for _, market := range markets {
		state := a.out.State("ready")
		switch {
		case !market.Enabled:
			state = a.out.State("off")
		case market.NeedsAuth:
			state = a.out.State("needs-auth")
		case market.Error != "":
			state = a.out.State("failed")
		}
		t.add(plain(market.Name), plain(strconv.Itoa(market.Entries)), styled(state.Word, state.Style),
			plain(style.Age(market.Refreshed, a.out.Now)), plain(market.Source), plain(market.Ref))
		t.note(market.Error)
	}
	t.print()
}

func (a *app) marketplaceRefresh() *cobra.Command {
	return &cobra.Command{
		Use: "refresh [NAME]...", Aliases: []string{"update"},
		Short:             "Read the catalogs again; one that fails keeps its snapshot",
		ValidArgsFunction: a.completesAll(marketplaceNames),
		RunE: a.run(func(ctx context.Context, names []string) error {
			markets, err := downloading(ctx, a, func(ctx context.Context) ([]catalog.Marketplace, error) {
				return a.manager.Catalog.Refresh(ctx, names...)
			})
			return showList(a, markets, err, a.printRefreshed)
		}),
	}
}

func (a *app) printRefreshed(markets []catalog.Marketplace) {
	if len(markets) == 0 {
		a.hint("No marketplace is enabled.")
	}
	for _, market := range markets {
		switch {
		case market.Error != "": // the command's error tells of it
		case market.Changed:
			a.succeed("%s refreshed, with %s", market.Name, market.Count())
		default:
			a.succeed("%s is up to date", market.Name)
		}
	}
}

func (a *app) marketplaceChange(verb, short, past string, change func(context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short,
		Args: takes(1, 1), ValidArgsFunction: a.completes(marketplaceNames),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.conclude(nil, change(ctx, args[0]), "%s %s; its installed plugins stay as they are", args[0], past)
		}),
	}
}
