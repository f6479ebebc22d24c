package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ClientKeys are the values by which a user brings their own OAuth client for one server.
type ClientKeys struct{ ID, Secret, Port string }

// CallbackPortSuffix ends the key of a login's port.
const CallbackPortSuffix = "_CALLBACK_PORT"

// ClientKeysOf returns the keys of a server.
func ClientKeysOf(server manifest.Server) ClientKeys {
	prefix := strings.TrimSuffix(server.URLVariable(), "_MCP_URL")
	return ClientKeys{prefix + "_CLIENT_ID", prefix + "_CLIENT_SECRET", prefix + CallbackPortSuffix}
}

func (l *Launcher) oauth(p *store.Plugin, server manifest.Server, declared manifest.OAuth, stored values.Values) oauth.Config {
	keys := ClientKeysOf(server)
	port, _ := strconv.Atoi(stored[keys.Port]) // the set-up has checked it
	return oauth.Config{
		TokenFile:    l.LoginPath(p, server),
		ClientID:     cmp.Or(stored[keys.ID], declared.ClientID),
		ClientSecret: cmp.Or(stored[keys.Secret], declared.ClientSecret),
		CallbackPort: cmp.Or(port, declared.CallbackPort),
		Scopes:       declared.Scopes,
	}
}

// LoginPath hashes the server's name, which may hold anything.
func (l *Launcher) LoginPath(p *store.Plugin, server manifest.Server) string {
	sum := sha256.Sum256([]byte(server.Name))
	return filepath.Join(l.store.PrivatePath(p), fmt.Sprintf("login-%x.json", sum[:8]))
}
