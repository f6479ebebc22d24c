package agent

import (
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
)

// newNotes tells the user, once, what a sync has renamed or left out in one agent.
func newNotes(agent Name, earlier, now map[string]Delivery) []fault.Notice {
	const mostPlugins = 3 // a connect would fill the screen
	var notices []fault.Notice
	var plugins []string
	for _, plugin := range slices.Sorted(maps.Keys(now)) {
		d := now[plugin]
		old := earlier[plugin]
		for _, note := range slices.Concat(d.Renames, d.Notes) {
			if !slices.Contains(old.Renames, note) && !slices.Contains(old.Notes, note) {
				notices = append(notices, fault.Notice{Text: plugin + " in " + string(agent) + ": " + note})
				plugins = append(plugins, plugin)
			}
		}
	}
	plugins = slices.Compact(plugins)
	if len(plugins) > mostPlugins {
		return []fault.Notice{{Text: string(agent) + " gets " + words.Some(plugins) + " with some changes", Fix: fault.Info.Of(plugins[0])}}
	}
	return notices
}
