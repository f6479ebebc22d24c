package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Scope is whose a skill is.
type Scope string

// The scopes, from the one that wins to the one that loses.
const (
	ScopeProject Scope = "project"
	ScopeUser    Scope = "user"
	ScopePlugin  Scope = "plugin"
)

// OwnSkill is a skill that a user or a project keeps outside any plugin.
type OwnSkill struct {
	manifest.Skill // its Path is absolute
	Scope          Scope
	Agents         []Name // those that read its folder
	Err            error  // why it cannot be read; then it shadows nothing
}

// OwnSkills is one reading of the folders that agents take skills from.
type OwnSkills struct {
	All     []OwnSkill // of two namesakes, the one that wins comes first
	winners map[skillKey]int
}

type skillKey struct {
	scope Scope
	agent Name
	name  string
}

type skillFolder struct {
	dir    string
	scope  Scope
	agents []Name
}

// FindSkills reads the user's own skills for the agents in homes and, unless
// workDir is empty, those of the project that it lies in. Each folder is read once.
func FindSkills(homes []Home, workDir string) OwnSkills {
	own := OwnSkills{winners: map[skillKey]int{}}
	for _, folder := range skillFolders(homes, workDir) {
		entries, _ := os.ReadDir(folder.dir) // most of these folders do not exist
		for _, entry := range entries {
			own.read(folder, entry.Name())
		}
	}
	return own
}

// winner returns the skill that has this name in an agent, and so shadows a plugin's.
func (o OwnSkills) winner(agent Name, name string) (OwnSkill, bool) {
	if skill, ok := o.first(ScopeProject, agent, name); ok {
		return skill, true
	}
	return o.first(ScopeUser, agent, name)
}

func (o OwnSkills) first(scope Scope, agent Name, name string) (OwnSkill, bool) {
	i, ok := o.winners[skillKey{scope, agent, name}]
	if !ok {
		return OwnSkill{}, false
	}
	return o.All[i], true
}

// without leaves out the skills in these folders.
func (o OwnSkills) without(folders []string) OwnSkills {
	for key, i := range o.winners {
		if slices.Contains(folders, o.All[i].Path) {
			delete(o.winners, key)
		}
	}
	return o
}

func (o *OwnSkills) read(folder skillFolder, name string) {
	dir := filepath.Join(folder.dir, name)
	if _, err := os.Stat(filepath.Join(dir, manifest.SkillFile)); err != nil && !errors.Is(err, fs.ErrPermission) || strings.HasPrefix(name, ".") {
		return
	}
	skill, err := manifest.ReadSkill(os.DirFS(folder.dir), name)
	skill.Path = dir
	if err != nil {
		skill.Name = name
	}
	o.All = append(o.All, OwnSkill{Skill: skill, Scope: folder.scope, Agents: folder.agents, Err: err})
	for _, agent := range folder.agents {
		if _, taken := o.first(folder.scope, agent, skill.Name); !taken && err == nil {
			o.winners[skillKey{folder.scope, agent, skill.Name}] = len(o.All) - 1
		}
	}
}

const sharedSkills = ".agents/skills" // which most agents read

// skillFolders lists the project's folders, nearest first, and then the user's.
func skillFolders(homes []Home, workDir string) []skillFolder {
	var folders []skillFolder
	add := func(dir string, scope Scope, agent Name) {
		if !filepath.IsAbs(dir) {
			return
		}
		if i := slices.IndexFunc(folders, func(f skillFolder) bool { return f.dir == dir }); i >= 0 {
			folders[i].agents = append(folders[i].agents, agent)
			return
		}
		folders = append(folders, skillFolder{dir, scope, []Name{agent}})
	}
	for _, dir := range projectDirs(workDir) {
		for _, home := range homes {
			for _, sub := range home.Agent.profile().projectSkills {
				add(filepath.Join(dir, sub), ScopeProject, home.Agent)
			}
		}
	}
	for _, home := range homes {
		add(home.Path("skills"), ScopeUser, home.Agent)
	}
	for _, home := range homes {
		for _, sub := range home.Agent.profile().userSkills {
			add(paths.InHome(sub), ScopeUser, home.Agent)
		}
	}
	return folders
}

// projectDirs lists workDir and, in a repository, the folders from there up to its root.
// The home folder is no project: what lies there is the user's.
func projectDirs(workDir string) []string {
	var dirs []string
	home := paths.InHome("")
	for dir := workDir; dir != home && dir != filepath.Dir(dir) && dir != ""; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
	}
	return dirs[:min(len(dirs), 1)]
}
