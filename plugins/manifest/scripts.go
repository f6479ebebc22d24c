package manifest

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// interpreters take a script as their first argument that is no option.
var interpreters = []string{"sh", "bash", "zsh", "node", "bun", "deno", "tsx", "python", "python3", "ruby", "perl", "php", "pwsh", "uv"}

// rootMark stands for the plugin's root in a command, where no written path can hold it.
const rootMark = "\x00"

var shellWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`) })

// checkScripts looks at each command in a config of hooks, monitors or settings.
func (l *loader) checkScripts(file string, v textfile.Value, depth int) {
	if depth < 0 {
		return
	}
	for key, child := range v.Children {
		switch {
		case child.Kind() != textfile.String:
			l.checkScripts(file, child, depth-1)
		case key != "command" && key != "bash":
		case v.Field("args").Given():
			l.checkScript(placeOf(file, child), append([]string{child.Text()}, v.Field("args").Texts()...))
		case !strings.Contains(child.Text(), "||"): // or it may expect the script to be absent
			l.checkScript(placeOf(file, child), shellWords(child.Text()))
		}
	}
}

func shellWords(command string) []string {
	found := shellWord().FindAllString(command, 8)
	for i, word := range found {
		found[i] = strings.TrimSuffix(strings.NewReplacer(`"`, "", "'", "").Replace(word), ";")
	}
	return found
}

// checkScript reports the file of the package that a command starts with, if it cannot be run.
// A later word may name a file that the command makes.
func (l *loader) checkScript(at place, command []string) {
	direct := len(command) > 0 && !slices.Contains(interpreters, path.Base(command[0]))
	if !direct && len(command) > 0 {
		command = slices.DeleteFunc(command[1:], func(word string) bool { return word == "run" || strings.HasPrefix(word, "-") })
	}
	if len(command) == 0 {
		return
	}
	script := ExpandPaths(command[0], rootMark, "$")
	for _, name := range rootNames {
		script = strings.Replace(script, "$"+name, rootMark, 1)
	}
	name, inPackage := strings.CutPrefix(script, rootMark+"/")
	name = path.Clean(name)
	if !inPackage || !fs.ValidPath(name) || strings.ContainsAny(name, "$*?`|&<>"+rootMark) || strings.Contains(name, "node_modules/") || len(l.unmounted) > 0 {
		return
	}
	_, err := l.find(name)
	files := l.filesUnder(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (direct || path.Ext(name) != ""): // an interpreter may add the extension
		l.report(SeverityWarning, CodeMissingScript, at, "it runs %q, which is not in the plugin; add the file, or mend the path", name)
	case direct && len(files) == 1 && files[0].Path == name && !files[0].Executable:
		l.report(SeverityWarning, CodeScriptMode, at, "it runs %q, which is not executable; use chmod +x, or name its interpreter", name)
	}
}
