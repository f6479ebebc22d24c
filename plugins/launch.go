package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ownCommand in a plugin stands for the running program, wherever that is.
const ownCommand = "plugrack"

// launch says how to reach one of p's servers for the agent that started this process.
// It starts nothing. A *manifest.MissingError means that the server needs set-up.
func (m *Manager) launch(p *store.Plugin, server manifest.Server) (mcpclient.Spec, error) {
	project, _ := os.Getwd() // a folder that is gone leaves the server in it, as the agent would
	return m.launchIn(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), project), p, server)
}

// launchIn is launch for a given project folder.
func (m *Manager) launchIn(project string, p *store.Plugin, server manifest.Server) (mcpclient.Spec, error) {
	stored, err := m.storedValues(p)
	if err != nil {
		return mcpclient.Spec{}, err
	}
	values := manifest.Values{Project: project, Lookup: stored.lookup(server)}
	if values.Root, values.Data, err = m.resolvedFolders(p); err != nil {
		return mcpclient.Spec{}, err
	}
	l, err := server.Expand(values)
	if err != nil {
		return mcpclient.Spec{}, err
	}
	contents := m.contents(p)
	settings := contents.UserConfig
	spec := mcpclient.Spec{
		Transport: mcpclient.Transport(server.Transport),
		Secrets:   secretsOf(l, stored, settings),
		Hold:      func() (func(), error) { return m.store.Hold(p.Current) },
		Log: func(line string) {
			m.board.Record(activity.Event{Plugin: p.Name, Server: server.Name, Text: line})
		},
	}
	if server.Transport != manifest.TransportStdio {
		spec.URL, spec.Headers = l.URL, l.Headers
		spec.OAuth = m.oauth(p, server, l.OAuth, stored)
		if contents.OpenAI != nil {
			return m.serveAPI(p, contents, spec, l.Used[manifest.SettingToken]), nil
		}
		return spec, checkHeaders(l.Headers)
	}

	spec.Command, spec.Args, spec.Dir = l.Command, l.Args, l.Dir
	spec.Env = append(stored.environment(settings), l.Env...)
	if spec.Command == ownCommand {
		spec.Command = m.executable
	}
	return spec, prepareFolder(server, l.Dir, values)
}

// resolvedFolders returns the version's own folder, which no update moves, and the data folder.
func (m *Manager) resolvedFolders(p *store.Plugin) (root, data string, err error) {
	if root, err = m.store.Locate(p.Current); err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(m.store.DataPath(p.Name), 0o700); err != nil {
		return "", "", err
	}
	data, err = filepath.EvalSymlinks(m.store.DataPath(p.Name))
	return root, data, err
}

// prepareFolder makes a working folder that lies in the data folder. There,
// unlike in the package, a link could lead out, which Agent Plugins forbids.
func prepareFolder(server manifest.Server, dir string, values manifest.Values) error {
	inside, err := filepath.Rel(values.Data, dir)
	if err != nil || !filepath.IsLocal(inside) {
		return nil //nolint:nilerr // it lies elsewhere
	}
	data, err := os.OpenRoot(values.Data)
	if err != nil {
		return err
	}
	defer data.Close()
	if err := data.MkdirAll(inside, 0o700); err != nil && server.Portable {
		return fmt.Errorf("cwd %q is no folder inside the plugin's data folder: %w", server.Cwd, err)
	}
	return nil
}

func checkHeaders(headers map[string]string) error {
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the value of the header %s holds a line break or a control character; set its variable again", name)
		}
	}
	return nil
}

// Variables that say where and who the user is would blank half of every log.
var harmlessVariables = []string{"HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "USER"}

// secretsOf takes every value that the user gave for a secret, unless it is known to be none.
// A server also inherits the environment, so what looks like a secret there counts as well.
func secretsOf(l manifest.Launch, stored storedValues, settings []manifest.Setting) []string {
	var secrets []string
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); looksSecret(name) {
			secrets = append(secrets, value)
		}
	}
	given := map[string]string{}
	maps.Copy(given, stored)
	maps.Copy(given, l.Used)
	for name, value := range given {
		setting, declared := manifest.FindSetting(settings, name)
		if slices.Contains(harmlessVariables, name) || declared && !setting.Sensitive && !looksSecret(name) {
			continue
		}
		secrets = append(secrets, value)
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password)
		}
	}
	return secrets
}

func looksSecret(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "KEY"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// failure is the state of a server that could not be launched, reached or kept running.
func failure(plugin, server string, err error) activity.ServerState {
	state := activity.ServerState{Plugin: plugin, Server: server, State: activity.Failed, Error: err.Error()}
	if missing, ok := errors.AsType[*manifest.MissingError](err); ok {
		state.State, state.Missing = activity.NeedsSetup, missing.Names
	}
	if exit, ok := errors.AsType[*mcpclient.ExitError](err); ok {
		state.Stderr = exit.Stderr
	}
	if errors.Is(err, mcpclient.ErrNeedsAuth) {
		state.State = activity.NeedsAuth
	}
	return state
}
