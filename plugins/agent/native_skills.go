package agent

import (
	"path/filepath"
	"slices"
)

// asideSuffix names the folder, beside a folder of skills, that takes those which have moved in. No agent reads it.
const asideSuffix = ".imported"

// looseSkills returns the user's own skills, each once however many links lead to it. Their Agent is not set.
func looseSkills(homes []Home) []Native {
	var skills []Native
	for _, own := range findSkills(homes, "").All {
		dir, err := filepath.EvalSymlinks(own.Path)
		if err != nil {
			continue // it has just gone
		}
		i := slices.IndexFunc(skills, func(n Native) bool { return n.Dir == dir })
		if i < 0 {
			i = len(skills)
			skills = append(skills, Native{Kind: NativeSkill, Name: own.Name, ID: own.Name, Dir: dir, Aside: dir})
		}
		skills[i].addPlace(own)
	}
	return skills
}

// addPlace notes one of the paths by which agents find the skill.
func (n *Native) addPlace(own OwnSkill) {
	for _, reader := range own.Agents {
		if !slices.Contains(n.Readers, reader) {
			n.Readers = append(n.Readers, reader)
		}
	}
	// Beside the real folder, so that the move is one rename.
	parent, _ := filepath.EvalSymlinks(filepath.Dir(own.Path))
	move := alteration{File: own.Path, MoveTo: filepath.Join(parent+asideSuffix, filepath.Base(own.Path))}
	n.off = append(n.off, move)
	if isFolder(own.Path) {
		n.Aside = move.MoveTo
	}
	switch {
	case own.Err != nil:
		n.stay("%v", own.Err)
	case exists(move.MoveTo):
		n.stay("an earlier skill of its name lies in %s", abbreviate(move.MoveTo))
	}
}
