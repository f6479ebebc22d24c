package agent

import (
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

func codexTrusts(home Home, root string) bool {
	type trustLevels struct {
		Projects map[string]struct {
			Level string `toml:"trust_level"`
		}
	}
	file, _ := conffile.Read[trustLevels](home.Path("config.toml")) // a sync reports a damaged one
	return file.Projects[root].Level == "trusted"
}

// copyCodexSubagentsTo gives a work tree its project's subagents.
func copyCodexSubagentsTo(at site, tree workTree) error {
	const folder = ".codex/agents"
	dir, err := tree.Inside(folder)
	if err != nil {
		return err
	}
	pattern := folder + "/*" + at.id("") + ".*"
	if slices.ContainsFunc(tree.offers, func(o builtView) bool { return len(o.subagents) > 0 }) {
		return errors.Join(tree.Exclude(pattern), copyCodexSubagents(at, dir, tree.offers))
	}
	err = copyCodexSubagents(at, dir, nil)
	disk.RemoveEmpty(dir)
	if tree.Main() == tree.Root {
		err = errors.Join(err, tree.Include(pattern))
	}
	return err
}
