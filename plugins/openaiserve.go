package plugins

import (
	"encoding/json"
	"fmt"

	"github.com/plugrack/plugrack/plugins/openapi"
	"github.com/plugrack/plugrack/plugins/safefile"
	"github.com/plugrack/plugrack/plugins/store"
)

// cachedOperations spare each gateway's start from converting the document again.
type cachedOperations struct {
	Key        string               `json:"key"`
	Operations []*openapi.Operation `json:"operations"`
}

// operations returns the tools of an installed OpenAI plugin.
func (m *Manager) operations(p *store.Plugin) ([]*openapi.Operation, error) {
	key, file := contentsKey(p.Name, p.Current), m.store.CachePath(p.Current, "operations.json")
	if cached, err := safefile.ReadJSON[cachedOperations](file); err == nil && cached.Key == key {
		return cached.Operations, nil
	}
	contents := m.contents(p)
	if contents.OpenAI == nil || contents.OpenAI.Definitions == nil {
		contents = m.reload(p)
	}
	if contents.OpenAI == nil || contents.Refusal != "" {
		return nil, fmt.Errorf("%s no longer loads as an OpenAI plugin; plugrack info %[1]s says why", p.Name)
	}
	if data, err := json.Marshal(cachedOperations{key, contents.OpenAI.Definitions}); err == nil {
		_ = safefile.WriteCache(file, data) // they are converted again if this fails
	}
	return contents.OpenAI.Definitions, nil
}
