package contents

import (
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// ServerRef names a server of p's current version, for its load state.
func ServerRef(p *store.Plugin, server string) activity.Ref {
	return activity.Ref{Plugin: p.Name, Server: server, Version: p.Current.Digest}
}
