package manifest

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// vendorServerMap returns the servers of a config, which may be flat.
func vendorServerMap(config textfile.Value) (textfile.Value, error) {
	wrappers := []string{"mcpServers", "mcp_servers", "servers"}
	fields := config.Fields(wrappers...)
	for _, key := range wrappers {
		// A flat config may have a server of that name.
		if servers, ok := fields[key]; ok && servers.Field("command").Text()+servers.Field("url").Text() == "" {
			return servers, expect(key, servers, textfile.Object)
		}
	}
	return config, nil
}

func (l *loader) fillVendor(s *Server, v textfile.Value) (err error) {
	f := v.Fields()
	if s.Transport, err = vendorTransport(f); err != nil {
		return err
	}
	fill := l.fillEndpoint
	if s.Transport == TransportStdio {
		fill = l.fillProcess
	}
	if err := fill(s, f); err != nil {
		return err
	}
	if f["disabled"].True() || f["enabled"].Text() == "false" {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, v), "server %q is marked as off, which is ignored; turn it off with plugrack disable", s.Name)
	}
	if len(l.plugin.UserConfig) == 0 {
		return nil
	}
	for _, variable := range s.Variables() {
		if setting, declared := FindSetting(l.plugin.UserConfig, variable.Name); declared && variable.Setting {
			s.Settings = append(s.Settings, setting)
		}
	}
	return nil
}

func vendorTransport(f map[string]textfile.Value) (Transport, error) {
	kind := f["type"].Keyword()
	switch kind {
	case "stdio", "local":
		return TransportStdio, nil
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		return TransportHTTP, nil
	case "sse":
		return TransportSSE, nil
	case "":
		if f["command"].Given() {
			return TransportStdio, nil
		}
		if f["url"].Given() {
			return TransportHTTP, nil
		}
		return "", faultAt(f["type"], "give one", `it has neither "command" nor "url"`)
	}
	return "", faultAt(f["type"], `use "stdio", "http" or "sse"`, "the transport %q is not supported", kind)
}

func (l *loader) fillProcess(s *Server, f map[string]textfile.Value) error {
	s.Command, s.Args, s.Env, s.Cwd = strings.TrimSpace(f["command"].Text()), f["args"].Texts(), textMap(f["env"]), f["cwd"].Text()
	for v := range f["env_vars"].Items() {
		if name := cmp.Or(v.Text(), v.Field("name").Text()); IsVariableName(name) {
			s.EnvVars = append(s.EnvVars, name)
		}
	}
	if err := expect("command", f["command"], textfile.String); err != nil {
		return err
	}
	if s.Command == "" {
		return faultAt(f["command"], "name the program to run", `"command" is empty`)
	}
	if strings.Contains(s.Command, " ") && !strings.ContainsAny(strings.Fields(s.Command)[0], "/$") {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, f["command"]), `server %q will not start: "command" is a command line; name one program, and put the rest in "args"`, s.Name)
	}
	for _, field := range []string{"command", "cwd"} {
		// Only a path that starts at the plugin root is the package's to answer for.
		if relative := ExpandPaths(strings.TrimSpace(f[field].Text()), ".", "/"); !path.IsAbs(relative) && !strings.Contains(relative, "${") {
			if err := l.checkInside(field, f[field], relative); err != nil {
				return err
			}
		}
	}
	return cmp.Or(expectIfGiven(f, textfile.List, "args"), expectIfGiven(f, textfile.Object, "env"), expectIfGiven(f, textfile.String, "cwd"))
}

func (l *loader) fillEndpoint(s *Server, f map[string]textfile.Value) error {
	s.URL, s.BearerTokenVar = strings.TrimSpace(f["url"].Text()), f["bearer_token_env_var"].Text()
	s.Headers, s.HeaderVars = textMap(f["http_headers"], f["headers"]), textMap(f["env_http_headers"])
	oauth := f["oauth"].Fields()
	s.OAuth.ClientID = cmp.Or(oauth["clientId"].Text(), oauth["client_id"].Text())
	s.OAuth.ClientSecret = cmp.Or(oauth["clientSecret"].Text(), oauth["client_secret"].Text())
	s.OAuth.CallbackPort, _ = strconv.Atoi(cmp.Or(oauth["callbackPort"].Text(), oauth["callback_port"].Text())) // a hint: without it any port will do
	if scopes := textfile.DistinctTexts(oauth["scopes"], f["scopes"]); len(scopes) > 0 {
		s.OAuth.Scopes = strings.Fields(strings.Join(scopes, " "))
	}
	if helper := f["headersHelper"]; helper.Given() {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, helper), `server %q: "headersHelper" is never run; use "headers" with a ${VARIABLE}`, s.Name)
	}
	// The rule is applied at launch, after expansion. Say now what is already certain.
	if u, err := url.Parse(s.URL); s.URL != "" && !strings.Contains(s.URL, "${") && (err != nil || fetch.CheckEndpoint(u) != nil) {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, f["url"]), `server %q will not connect: "url" must be HTTPS, or HTTP to loopback`, s.Name)
	}
	return cmp.Or(expectIfGiven(f, textfile.String, "url"), expectIfGiven(f, textfile.Object, "headers", "http_headers", "env_http_headers"))
}

// expectIfGiven checks optional fields. In a list or an object, a number or boolean does for a string.
func expectIfGiven(fields map[string]textfile.Value, kind textfile.Kind, names ...string) error {
	for _, name := range names {
		if v := fields[name]; v.Given() {
			if err := expectTexts(name, v, kind, textfile.String, textfile.Number, textfile.Bool, textfile.Null); err != nil {
				return err
			}
		}
	}
	return nil
}
