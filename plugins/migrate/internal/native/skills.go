package native

import (
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// asideSuffix names the folder, beside a folder of skills, that takes those which have moved in. No agent reads it.
const asideSuffix = ".imported"

// looseSkills returns the user's own skills, each once however many links lead to it. Their Agent is not set.
func looseSkills(homes []agent.Home) []Copy {
	var skills []Copy
	for _, own := range agent.FindSkills(homes, "").All {
		dir, err := filepath.EvalSymlinks(own.Path)
		if err != nil {
			continue // it has just gone
		}
		i := slices.IndexFunc(skills, func(n Copy) bool { return n.Dir == dir })
		if i < 0 {
			i = len(skills)
			skills = append(skills, Copy{Kind: Skill, Name: own.Name, ID: own.Name, Dir: dir, Aside: dir})
		}
		skills[i].addPlace(own)
	}
	return skills
}

// addPlace notes one of the paths by which agents find the skill.
func (n *Copy) addPlace(own agent.OwnSkill) {
	for _, reader := range own.Agents {
		if !slices.Contains(n.Readers, reader) {
			n.Readers = append(n.Readers, reader)
		}
	}
	// Beside the real folder, so that the move is one rename.
	parent, _ := filepath.EvalSymlinks(filepath.Dir(own.Path))
	move := alter.Alteration{File: own.Path, MoveTo: filepath.Join(parent+asideSuffix, filepath.Base(own.Path))}
	n.TurnOff = append(n.TurnOff, move)
	if disk.IsFolder(own.Path) {
		n.Aside = move.MoveTo
	}
	switch {
	case own.Err != nil:
		n.refuse("%v", own.Err)
	case disk.Exists(move.MoveTo):
		n.refuse("an earlier skill of its name lies in %s", paths.Abbreviate(move.MoveTo))
	}
}
