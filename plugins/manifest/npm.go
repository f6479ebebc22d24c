package manifest

import (
	"maps"
	"slices"
)

// NPM is the Node packages that a plugin's lockfile asks for. Claude Code installs them with the plugin.
type NPM struct {
	Lockfile string `json:"lockfile"`
	// Needed and ForDevelopment are the direct dependencies, by name.
	Needed         []string `json:"needed,omitempty"`
	ForDevelopment []string `json:"forDevelopment,omitempty"`
}

// ModulesDir is where npm puts the packages.
const ModulesDir = "node_modules"

const packageFile = "package.json"

// readNPM leaves alone a package that brings its node_modules.
func (l *loader) readNPM() {
	lockfiles := l.existing([]string{"npm-shrinkwrap.json", "package-lock.json"})
	if l.options.Strict || len(lockfiles) == 0 || !l.has(packageFile) || len(l.filesUnder(ModulesDir)) > 0 {
		return
	}
	object, err := l.readObject(packageFile)
	if err != nil {
		l.fail(CodeInvalidFile, packageFile, err, "its npm packages are not installed")
		return
	}
	fields := object.Fields("dependencies", "optionalDependencies", "devDependencies", "workspaces")
	names := func(field string) []string { return slices.Sorted(maps.Keys(fields[field].Fields())) }
	npm := &NPM{
		Lockfile:       lockfiles[0].path,
		Needed:         append(names("dependencies"), names("optionalDependencies")...),
		ForDevelopment: names("devDependencies"),
	}
	if len(npm.Needed)+len(npm.ForDevelopment) > 0 || fields["workspaces"].Given() {
		l.plugin.NPM = npm
	}
}
