package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// LoginKeys name the values by which a user shapes the login to one server.
type LoginKeys struct {
	ClientID, ClientSecret, ClientMetadataURL, CallbackPort, Issuer string
}

// LoginKeysOf returns the keys of a server.
func LoginKeysOf(server manifest.Server) LoginKeys {
	prefix := strings.TrimSuffix(server.URLVariable(), "_MCP_URL")
	return LoginKeys{
		ClientID:          prefix + "_CLIENT_ID",
		ClientSecret:      prefix + "_CLIENT_SECRET",
		ClientMetadataURL: prefix + "_CLIENT_METADATA_URL",
		CallbackPort:      prefix + "_CALLBACK_PORT",
		Issuer:            prefix + "_ISSUER",
	}
}

// Has reports whether key is one of k.
func (k LoginKeys) Has(key string) bool {
	return slices.Contains([]string{k.ClientID, k.ClientSecret, k.ClientMetadataURL, k.CallbackPort, k.Issuer}, key)
}

func (l *Launcher) oauth(p *store.Plugin, server manifest.Server, declared manifest.OAuth, stored values.Values) oauth.Config {
	keys := LoginKeysOf(server)
	port, _ := strconv.Atoi(stored[keys.CallbackPort]) // the set-up has checked it
	return oauth.Config{
		TokenFile:         l.LoginPath(p, server),
		ClientID:          cmp.Or(stored[keys.ClientID], declared.ClientID),
		ClientSecret:      cmp.Or(stored[keys.ClientSecret], declared.ClientSecret),
		CallbackPort:      cmp.Or(port, declared.CallbackPort),
		Scopes:            declared.Scopes,
		ClientMetadataURL: stored[keys.ClientMetadataURL],
		Issuer:            stored[keys.Issuer],
	}
}

// LoginPath hashes the server's name, which may hold anything.
func (l *Launcher) LoginPath(p *store.Plugin, server manifest.Server) string {
	sum := sha256.Sum256([]byte(server.Name))
	return filepath.Join(l.store.PrivatePath(p), fmt.Sprintf("login-%x.json", sum[:8]))
}
