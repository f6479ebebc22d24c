package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/internal/share"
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

// oauth takes the login of a shared server, and the client that it was made with, from the member that has it.
func (l *Launcher) oauth(members []share.Member, server manifest.Server, declared manifest.OAuth, stored values.Values) oauth.Config {
	owner := l.loginOwner(members)
	owners, _ := l.vault.Of(owner.Plugin) // that plugin's own launch reports a damaged file
	keys := LoginKeysOf(server)
	ownerKeys := LoginKeysOf(owner.Server)
	port, _ := strconv.Atoi(cmp.Or(stored[keys.CallbackPort], owners[ownerKeys.CallbackPort])) // the set-up has checked it
	return oauth.Config{
		TokenFile:         l.LoginPath(owner.Plugin, owner.Server),
		ClientID:          cmp.Or(stored[keys.ClientID], owners[ownerKeys.ClientID], declared.ClientID),
		ClientSecret:      cmp.Or(stored[keys.ClientSecret], owners[ownerKeys.ClientSecret], declared.ClientSecret),
		CallbackPort:      cmp.Or(port, declared.CallbackPort),
		Scopes:            declared.Scopes,
		ClientMetadataURL: cmp.Or(stored[keys.ClientMetadataURL], owners[ownerKeys.ClientMetadataURL]),
		Issuer:            cmp.Or(stored[keys.Issuer], owners[ownerKeys.Issuer]),
	}
}

// loginOwner returns the member with the newest login. With none it is the
// first, so that a running gateway looks where a later login is written.
func (l *Launcher) loginOwner(members []share.Member) share.Member {
	owner := members[0]
	var newest time.Time
	for _, m := range members {
		info, err := os.Stat(l.LoginPath(m.Plugin, m.Server))
		if err == nil && info.ModTime().After(newest) {
			owner = m
			newest = info.ModTime()
		}
	}
	return owner
}

// LoginPath hashes the server's name, which may hold anything.
func (l *Launcher) LoginPath(p *store.Plugin, server manifest.Server) string {
	sum := sha256.Sum256([]byte(server.Name))
	return filepath.Join(l.store.PrivatePath(p), fmt.Sprintf("login-%x.json", sum[:8]))
}
