package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// An order is what Installed is sorted by. In any but byState, its columns are cost and use.
type order int

const (
	byState order = iota
	byCost
	byUses
	byLastUse
	orders
)

func (o order) String() string { return [orders]string{"state", "cost", "uses", "last use"}[o] }

// usageFlow gives Installed its columns of cost and use. It reads the agents' records only at a key.
type usageFlow struct {
	*ui
	service  *usage.Service
	installs *installFlow

	order order
	uses  map[string]usage.Plugin // as last read
}

func (f *usageFlow) sortAction(refresh func() tea.Cmd, toTop func()) keys.Action {
	next := (f.order + 1) % orders
	label := "by " + next.String()
	if next == byCost {
		label = "cost"
	}
	return keys.Sort.As(label, "").Runs(func() tea.Cmd {
		f.order = next
		sorted := refresh()
		toTop()
		if next != byCost {
			return sorted
		}
		return tea.Batch(sorted, f.read(refresh, func(*shell.Job, []usage.Plugin) {}))
	}).Unless(len(f.store.installed) == 0, noPlugin)
}

func (f *usageFlow) offUnusedAction(refresh func() tea.Cmd) keys.Action {
	return keys.OffUnused.Runs(func() tea.Cmd { return f.read(refresh, f.offerToTurnOff) }).Unless(len(f.store.installed) == 0, noPlugin)
}

func (f *usageFlow) read(refresh func() tea.Cmd, then func(*shell.Job, []usage.Plugin)) tea.Cmd {
	j := &shell.Job{Verb: "reading what was used"}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		all, err := f.service.List(ctx)
		if err != nil {
			return nil, err
		}
		return func() tea.Cmd {
			f.uses = map[string]usage.Plugin{}
			for _, p := range all {
				f.uses[p.Name] = p
			}
			then(j, all)
			return refresh()
		}, nil
	}
	return f.Start(j)
}

func (f *usageFlow) offerToTurnOff(j *shell.Job, all []usage.Plugin) {
	// A project's plugins are the team's, and its lockfile would change.
	names := slices.DeleteFunc(usage.Unused(all), f.store.inProject)
	if len(names) == 0 {
		text := fmt.Sprintf("No plugin is known to have gone unused for %d days", usage.UnusedDays)
		f.Say(style.Clean(strings.Join(append([]string{text}, present.Gaps(all...)...), "; ")) + ".")
		return
	}
	f.Offer(f.NewDialog("Turn off "+nameOrCount(names, "plugin")+"?",
		f.Prose(fmt.Sprintf("No use in the last %d days: %s.", usage.UnusedDays, strings.Join(names, ", ")),
			"Files and data stay, and space turns a plugin on again."),
		keys.Yes.As("turn off", "").Runs(func() tea.Cmd { return f.installs.setEnabled(names, names, false) }), keys.No), j)
}

// compare puts the dearest plugins first, or the least used. Those whose use is unknown come last.
func (f *usageFlow) compare(a, b installedItem) int {
	x := f.uses[a.name]
	y := f.uses[b.name]
	switch {
	case f.order == byState:
		return int(a.group - b.group)
	case f.order == byCost:
		return dearest(b.costs()).Tokens - dearest(a.costs()).Tokens
	case x.Uses == nil && y.Uses == nil:
		return 0
	case x.Uses == nil:
		return 1
	case y.Uses == nil:
		return -1
	case f.order == byUses:
		return cmp.Or(*x.Uses-*y.Uses, x.LastUsed.Compare(y.LastUsed))
	}
	return x.LastUsed.Compare(y.LastUsed)
}

func (item installedItem) costs() []report.Cost {
	if item.report == nil {
		return nil
	}
	return item.report.Costs
}

func dearest(costs []report.Cost) report.Cost {
	if len(costs) == 0 {
		return report.Cost{}
	}
	return slices.MaxFunc(costs, func(a, b report.Cost) int { return a.Tokens - b.Tokens })
}

// sessionCosts has a cost for each agent that is shown, with its total.
func (f *usageFlow) sessionCosts() []report.Cost {
	if len(f.store.installed) == 0 {
		return nil
	}
	return f.store.installed[0].Costs
}

// A usageTable is Installed's columns while it is sorted by cost or use.
type usageTable struct {
	table
	titles   []string
	perAgent bool
}

const (
	tokensWidth  = 8
	usesWidth    = 7
	lastUseWidth = 14
)

// table has a column for each agent where there is room, and else one for the dearest.
func (f *usageFlow) table(nameWidth, width int) usageTable {
	costs := f.sessionCosts()
	room := width - gutter - table{usesWidth}.width() - lastUseWidth
	u := usageTable{titles: []string{"PLUGIN", "TOKENS"}, perAgent: len(costs) > 0 && nameWidth+columnGap+len(costs)*(tokensWidth+columnGap) <= room}
	if u.perAgent {
		u.titles = u.titles[:1]
		for _, c := range costs {
			u.titles = append(u.titles, strings.ToUpper(c.Agent))
		}
	}
	tokens := slices.Repeat(table{tokensWidth}, len(u.titles)-1)
	u.table = slices.Concat(table{min(nameWidth, room-tokens.width()-columnGap)}, tokens, table{usesWidth})
	u.titles = append(u.titles, "USES", "LAST USED")
	return u
}

// cells returns those of a row, after its name.
func (f *usageFlow) cells(u usageTable, item installedItem) []string {
	costs := item.costs()
	if item.report == nil {
		return nil
	}
	if !u.perAgent {
		costs = []report.Cost{dearest(costs)}
	}
	var cells []string
	for _, c := range costs {
		cells = append(cells, present.Tokens(c))
	}
	p, read := f.uses[item.name]
	if !read {
		return cells
	}
	count, last := f.presenter(0).Uses(p)
	if p.Unused && item.report.Enabled {
		last = f.Theme.Warn.Render(last)
	}
	return append(cells, count, last)
}

// totals returns the cells of the row that sums up the costs.
func (f *usageFlow) totals(u usageTable) []string {
	var totals []int
	for _, c := range f.sessionCosts() {
		totals = append(totals, c.Total)
	}
	if !u.perAgent && totals != nil {
		totals = []int{slices.Max(totals)}
	}
	cells := []string{"all plugins"}
	for _, total := range totals {
		cells = append(cells, strconv.Itoa(total))
	}
	return cells
}

// caption says what the figures are, or why the use of the plugin under the cursor is not known.
func (f *usageFlow) caption(current string) string {
	text := "By " + f.order.String() + ". "
	if gaps := present.Gaps(f.uses[current]); len(gaps) > 0 && f.order != byCost {
		return style.Clean(text + "Its " + gaps[0])
	}
	return text + "Costs are " + present.Estimate + "; a + means at least."
}
