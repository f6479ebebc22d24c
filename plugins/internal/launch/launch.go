// Package launch works out how to start or reach the server of an installed plugin.
package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// OwnCommand in a plugin stands for the running program, wherever that is.
const OwnCommand = "plugrack"

// Launcher joins a server's definition to the user's values and the store's folders.
type Launcher struct {
	store      *store.Store
	contents   *contents.Cache
	vault      *values.Vault
	shares     *share.Finder
	board      *activity.Board
	executable string
}

// New returns a Launcher for which OwnCommand is executable.
func New(s *store.Store, c *contents.Cache, vault *values.Vault, shares *share.Finder, board *activity.Board, executable string) *Launcher {
	return &Launcher{store: s, contents: c, vault: vault, shares: shares, board: board, executable: executable}
}

// Place is where a server runs. The zero value suits the client that started this process.
type Place struct {
	Project string
	// Root is the copy of the package to run in, if not the version's own folder.
	Root string
	// Clients are the formats of the agents that it runs for. It gets only the folder variables that all of them give.
	Clients []manifest.Format
}

// Spec says how to reach one of p's servers for the client that started this process.
// It starts nothing. A *manifest.MissingError means that the server needs set-up.
func (l *Launcher) Spec(p *store.Plugin, server manifest.Server) (mcpclient.Spec, error) {
	return l.SpecIn(Place{}, p, server)
}

// SpecIn is Spec for a given place.
func (l *Launcher) SpecIn(place Place, p *store.Plugin, server manifest.Server) (mcpclient.Spec, error) {
	own, err := l.vault.Of(p)
	if err != nil {
		return mcpclient.Spec{}, err
	}
	members := l.Members(p, server)
	stored := l.shares.Values(members)
	maps.Copy(stored, own)
	contents := l.contents.Of(p)
	folders := manifest.Values{
		Project: cmp.Or(place.Project, Project()), Folders: contents.FolderVariablesIn(place.Clients...), Lookup: stored.Lookup(server),
	}
	folders.Root, folders.Data, err = l.resolvedFolders(p)
	if err != nil {
		return mcpclient.Spec{}, err
	}
	folders.Root = cmp.Or(place.Root, folders.Root)
	withheld := stored.Withheld(server)
	expanded, err := server.Expand(folders)
	if err != nil && len(withheld) > 0 {
		err = fmt.Errorf("%w (%s)", err, describeWithheld(withheld))
	}
	if err != nil {
		return mcpclient.Spec{}, err
	}
	for _, name := range withheld {
		warning := fault.Problem{Cause: describeWithheld([]string{name}), Fix: fault.Set.Of(p.Name, name)}
		l.board.Record(activity.Event{Level: activity.Warn, Plugin: p.Name, Server: server.Name, Text: warning.String()})
	}
	settings := contents.UserConfig
	spec := mcpclient.Spec{
		Transport: mcpclient.Transport(server.Transport),
		Secrets:   secretsOf(server, expanded, stored, settings),
		Hold:      func() (func(), error) { return l.store.Hold(p.Current) },
		Log: func(line string) {
			l.board.Record(activity.Event{Plugin: p.Name, Server: server.Name, Text: line})
		},
	}
	if server.Transport != manifest.TransportStdio {
		spec.URL = expanded.URL
		spec.Headers = expanded.Headers
		spec.Keys = append(keysSent(expanded), withheld...)
		spec.OAuth = l.oauth(members, server, expanded.OAuth, stored)
		if server.BuiltIn() {
			return l.builtIn(p, spec, expanded.Used), nil
		}
		return spec, checkHeaders(expanded.Headers)
	}

	spec.Command = expanded.Command
	spec.Args = expanded.Args
	spec.Dir = expanded.Dir
	spec.Env = append(stored.Environment(settings), expanded.Env...)
	if spec.Command == OwnCommand {
		spec.Command = l.executable
	}
	return spec, prepareFolder(server, expanded.Dir, folders.Data)
}

// Project is the folder that the client of this process works in.
func Project() string {
	current, _ := os.Getwd() // a folder that is gone leaves the server in it, as the agent would
	return cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), current)
}

// Members returns the plugins that have this server of p's in common, p among them.
func (l *Launcher) Members(p *store.Plugin, server manifest.Server) []share.Member {
	member := share.Member{Plugin: p, Server: server}
	if server.SharedKey() == "" {
		return []share.Member{member}
	}
	state, err := l.store.Read()
	if err != nil {
		return []share.Member{member}
	}
	return l.shares.Group(state, member)
}

func describeWithheld(names []string) string {
	return "the environment's " + words.List(names, "or") + " is not sent to this remote server"
}

// resolvedFolders returns the version's own folder, which no update moves, and the data folder.
func (l *Launcher) resolvedFolders(p *store.Plugin) (root, data string, err error) {
	root, err = l.store.Locate(p.Current)
	if err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(l.store.DataOf(p), 0o700); err != nil {
		return "", "", err
	}
	data, err = filepath.EvalSymlinks(l.store.DataOf(p))
	return root, data, err
}

// prepareFolder makes a working folder that lies in the data folder. There,
// unlike in the package, a link could lead out, which Agent Plugins forbids.
func prepareFolder(server manifest.Server, dir, dataDir string) error {
	inside, ok := paths.Inside(dataDir, dir)
	if !ok {
		return nil
	}
	data, err := os.OpenRoot(dataDir)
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
