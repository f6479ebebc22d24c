package install

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// builtInFacts say where the calls and credentials of an OpenAI plugin's server go.
func builtInFacts(p *manifest.Plugin) []fact {
	api := p.OpenAI
	base := cmp.Or(api.BaseURL, "a URL that you set")
	list := []fact{{"sends calls to", base, true}}
	switch auth := api.Credentials; {
	case auth.TakesToken():
		list = append(list, fact{"sends your token to", base, true})
	case auth.Type == openapi.AuthOAuth:
		list = append(list,
			fact{"has you log in at", auth.LoginURL, true},
			fact{"sends your client secret to", auth.TokenURL, true},
			fact{"sends your login to", base, true})
		if auth.Scope != "" {
			list = append(list, fact{"asks for the scope", auth.Scope, true})
		}
	}
	for _, address := range loopbackTargets(api) {
		list = append(list, fact{"reaches this machine (loopback)", address, true})
	}
	return list
}

func loopbackTargets(api *manifest.OpenAI) (found []string) {
	for _, address := range []string{api.BaseURL, api.Credentials.LoginURL, api.Credentials.TokenURL} {
		if onThisMachine(address) {
			found = append(found, address)
		}
	}
	return found
}

func onThisMachine(address string) bool {
	u, err := url.Parse(address)
	return err == nil && web.OnThisMachine(u)
}

// hostWarnings are what a user would not expect of a plugin from source. Old is nil for an install.
func hostWarnings(old, next *manifest.Plugin, from source.Source) (warnings []string) {
	if next.OpenAI == nil {
		return nil
	}
	if targets := loopbackTargets(next.OpenAI); len(targets) > 0 && !from.Local() && !onThisMachine(from.URL) {
		warnings = append(warnings, "it comes from another host, but aims at this machine's own services (loopback): "+words.Some(targets))
	}
	if old == nil || old.OpenAI == nil {
		return warnings
	}
	for _, setting := range next.UserConfig {
		key := setting.Key
		if to := next.Recipient(key, nil); to != "" && to != old.Recipient(key, nil) {
			warnings = append(warnings, fmt.Sprintf("its %s will go to %s, which gets none that you set before; set it again after this", key, to))
		}
	}
	return warnings
}

// changedTools names each tool that comes, changes or goes. An install only counts them.
func changedTools(oldPlugin, nextPlugin *manifest.Plugin) (list []Difference) {
	old := oldPlugin.OpenAI
	next := nextPlugin.OpenAI
	if next == nil {
		return nil
	}
	if old == nil {
		var names []string
		for _, op := range next.Operations {
			names = append(names, op.Name)
		}
		return []Difference{{Sign: Added, What: words.Count(len(names), "tool"), Detail: words.Some(names)}}
	}
	describe := func(op manifest.Operation) string { return fmt.Sprintf("%s (%s %s)", op.Name, op.Method, op.Path) }
	before := map[string]manifest.Operation{}
	for _, op := range old.Operations {
		before[op.Name] = op
	}
	for _, op := range next.Operations {
		switch was, had := before[op.Name]; {
		case !had:
			list = append(list, Difference{Sign: Added, What: "tool", Detail: describe(op)})
		case was.Digest != op.Digest:
			// Rules go by a tool's name, so one that was allowed now makes another request.
			redirected := was.Method != op.Method || was.Path != op.Path || was.ReadOnly != op.ReadOnly
			list = append(list, Difference{Changed, "tool", describe(op), redirected})
		}
		delete(before, op.Name)
	}
	for _, op := range old.Operations {
		if _, gone := before[op.Name]; gone {
			list = append(list, Difference{Sign: Gone, What: "tool", Detail: describe(op)})
		}
	}
	if old.DescriptionForModel != next.DescriptionForModel {
		list = append(list, Difference{Sign: Changed, What: "instructions to the model", Detail: next.DescriptionForModel})
	}
	return list
}
