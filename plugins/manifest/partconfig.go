package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Config returns the JSON of a part that is a config, such as hooks, from the package at the root of fsys.
// Hooks are in the shape of a hooks file.
func (p Part) Config(fsys fs.FS) (json.RawMessage, error) {
	if len(p.Inline) > 0 {
		return p.Inline, nil
	}
	text, err := textfile.Read(fsys, p.Path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	config, err := p.Kind.parse(p.Path, text)
	if err != nil {
		return nil, err
	}
	return p.Kind.shape(config, false), nil
}

// parse reads a config file. Monitors are a list, and the others an object.
func (k PartKind) parse(file string, text []byte) (textfile.Value, error) {
	if k != PartMonitors {
		return textfile.ParseObject(file, text)
	}
	list := textfile.Value{Line: 1}
	err := textfile.UnmarshalJSON(file, text, &list.Raw)
	return list, err
}

// shape gives hooks the shape of a hooks file; in a manifest, some clients map an event straight to a script.
// Both Runs and Config come from here, so that an agent is given no command that the review did not show.
func (k PartKind) shape(config textfile.Value, inManifest bool) json.RawMessage {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
	}
	fields := config.Fields()
	if k != PartHooks || fields["hooks"].Given() {
		return config.Raw
	}
	events := map[string]json.RawMessage{}
	for event, v := range fields {
		events[event] = v.Raw
		// Text under other keys, such as "description", is no script.
		if inManifest && v.Kind() == textfile.String && looksLikeScript(event, v.Text()) {
			events[event], _ = json.Marshal([]map[string][]hook{{"hooks": {{Type: "command", Command: rooted(v.Text())}}}})
		}
	}
	raw, _ := json.Marshal(map[string]map[string]json.RawMessage{"hooks": events}) // strings and valid JSON cannot fail
	return raw
}

func looksLikeScript(key, text string) bool {
	return text != "" && key != "description" && !strings.HasPrefix(key, "$")
}

// rooted makes a script's relative path start at the plugin root, as a hook runs in the project's folder.
func rooted(script string) string {
	program, args, _ := strings.Cut(script, " ")
	isPath := strings.Contains(program, "/") || path.Ext(program) != "" && args == ""
	if !isPath || strings.ContainsAny(program[:1], `/$~"'`) {
		return script
	}
	return strings.TrimSpace(`"${CLAUDE_PLUGIN_ROOT}"/` + strings.TrimPrefix(program, "./") + " " + args)
}

// maxConfigDepth is several times what real hooks need. Each level reads again what lies below it.
const maxConfigDepth = 32

// commandKeys hold what a hook, a monitor or a language server runs or calls.
var commandKeys = []string{"command", "bash", "exec", "url"}

// appendRuns collects every command, and every URL that is called, wherever an agent nests them.
func appendRuns(runs []string, v textfile.Value, depth int) (_ []string, err error) {
	if depth < 0 {
		return nil, &textfile.Error{Cause: fmt.Sprintf("the JSON is nested past the limit of %d levels", maxConfigDepth), Hint: "flatten it", Err: ErrLimit}
	}
	commands := map[string]string{}
	for key, child := range v.Children {
		if child.Kind() == textfile.String && slices.Contains(commandKeys, key) {
			commands[key] = child.Text() // a line for a shell, so not to be quoted
			continue
		}
		runs, err = appendRuns(runs, child, depth-1)
		if err != nil {
			return nil, err
		}
	}
	if len(commands) == 0 {
		return runs, nil
	}
	var args strings.Builder
	for arg := range v.Field("args").Items() {
		args.WriteString(" " + quoteWord(cmp.Or(arg.Text(), strings.Trim(string(arg.Raw), `"`))))
	}
	for _, command := range sortedValues(commands) {
		runs = append(runs, command+args.String())
	}
	return runs, nil
}
