package manifest

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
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
	if s.Path == geminiManifest {
		renameGeminiFields(f)
	}
	s.Transport, err = vendorTransport(f)
	if err != nil {
		return err
	}
	fill := l.fillEndpoint
	if s.Transport == TransportStdio {
		fill = l.fillProcess
	}
	if err := fill(s, f); err != nil {
		return err
	}
	l.fillSwitches(s, f)
	// Other agents read .mcp.json too, and each starts its servers in its own way.
	if l.plugin.Format == FormatCopilot && l.vendor.format == FormatCopilot && s.Path != vendorMCP {
		s.startInRoot()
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

// launchFields say whether and how to reach a server, and how to log in to it.
var launchFields = []string{
	"type", "command", "args", "env", "env_vars", "cwd", "url", "headers", "http_headers", "env_http_headers", "headersHelper",
	"bearer_token_env_var", "oauth", "oauth_resource", "oauthClientId", "oauthPublicClient", "scopes", "enabled",
}

// fillSwitches reads the time limits and tool filters, in each vendor's spelling.
func (l *loader) fillSwitches(s *Server, f map[string]textfile.Value) {
	s.Off = f["enabled"].Text() == "false"
	if disabled := f["disabled"]; disabled.True() {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, disabled), `server %q: "disabled" is ignored; write "enabled": false`, s.Name)
	}
	s.StartupTimeout = cmp.Or(duration(f["startup_timeout_sec"], time.Second), duration(f["startup_timeout_ms"], time.Millisecond))
	s.ToolTimeout = cmp.Or(duration(f["tool_timeout_sec"], time.Second), duration(f["timeout"], time.Millisecond))
	s.DisabledTools = f["disabled_tools"].Texts()
	for _, listed := range []textfile.Value{f["tools"], f["enabled_tools"]} {
		if names := listed.Texts(); listed.Kind() == textfile.List && !slices.Contains(names, "*") && !slices.Contains(names, "") {
			s.EnabledTools = append([]string{}, names...) // not nil: an empty list allows none
		}
	}
	for key, v := range f {
		if slices.Contains(launchFields, key) {
			continue
		}
		if s.Other == nil {
			s.Other = map[string]json.RawMessage{}
		}
		s.Other[key], _ = json.Marshal(v.Raw) // compacts it; Raw is valid
	}
}

// maxTimeout keeps a huge number from overflowing.
const maxTimeout = 7 * 24 * time.Hour

// duration returns 0 for anything but a positive number.
func duration(v textfile.Value, unit time.Duration) time.Duration {
	n, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || !(n > 0) {
		return 0
	}
	return time.Duration(min(n*float64(unit), float64(maxTimeout)))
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
	s.Command = strings.TrimSpace(f["command"].Text())
	s.Args = f["args"].Texts()
	s.Env = textMap(f["env"])
	s.Cwd = f["cwd"].Text()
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
		// Only a path that starts at the plugin root must stay inside it.
		if relative := ExpandPaths(strings.TrimSpace(f[field].Text()), ".", "/"); !path.IsAbs(relative) && !strings.Contains(relative, "${") {
			if err := l.checkInside(field, f[field], relative); err != nil {
				return err
			}
		}
	}
	return cmp.Or(expectIfGiven(f, textfile.List, "args"), expectIfGiven(f, textfile.Object, "env"), expectIfGiven(f, textfile.String, "cwd"))
}

func (l *loader) fillEndpoint(s *Server, f map[string]textfile.Value) error {
	s.URL = strings.TrimSpace(f["url"].Text())
	s.BearerTokenVar = f["bearer_token_env_var"].Text()
	s.Headers = textMap(f["http_headers"], f["headers"])
	s.HeaderVars = textMap(f["env_http_headers"])
	oauth := f["oauth"].Fields()
	s.OAuth.ClientID = cmp.Or(oauth["clientId"].Text(), oauth["client_id"].Text(), f["oauthClientId"].Text())
	s.OAuth.ClientSecret = cmp.Or(oauth["clientSecret"].Text(), oauth["client_secret"].Text())
	s.OAuth.CallbackPort, _ = strconv.Atoi(cmp.Or(oauth["callbackPort"].Text(), oauth["callback_port"].Text())) // a hint: without it any port will do
	if scopes := textfile.DistinctTexts(oauth["scopes"], f["scopes"]); len(scopes) > 0 {
		s.OAuth.Scopes = strings.Fields(strings.Join(scopes, " "))
	}
	if helper := f["headersHelper"]; helper.Given() {
		l.report(SeverityWarning, CodeInvalidField, placeOf(s.Path, helper), `server %q: "headersHelper" is never run; use "headers" with a ${VARIABLE}`, s.Name)
	}
	// The rule is applied at launch, after expansion. Say now what is already certain.
	if u, err := url.Parse(s.URL); s.URL != "" && !strings.Contains(s.URL, "${") && (err != nil || web.CheckEndpoint(u) != nil) {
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
