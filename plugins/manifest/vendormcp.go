package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
)

const vendorMCP = ".mcp.json"

// usesPortableMCP reports whether mcp.json, or its absence, settles the plugin's servers.
func (l *loader) usesPortableMCP() bool {
	return l.options.Strict || l.portable.exists() && l.has(portableMCP)
}

func (l *loader) mcpConfigs() []definition {
	switch {
	case l.portable.exists() && !l.vendor.exists():
		return l.definitions("mcpServers") // only an entry's: the package itself follows §7.2.2
	case l.vendor.format == FormatCursor:
		return l.definitions("mcpServers", portableMCP, vendorMCP)
	}
	return l.definitions("mcpServers", vendorMCP)
}

func (l *loader) readServers() {
	var configs []definition
	switch {
	case !l.usesPortableMCP():
		configs = l.mcpConfigs()
		l.readVendorServers(configs)
	case l.has(portableMCP):
		configs = []definition{{path: portableMCP}}
		l.readPortableServers()
	}
	slices.SortFunc(l.plugin.Servers, func(a, b Server) int { return strings.Compare(a.Name, b.Name) })
	for _, s := range l.plugin.Servers {
		l.seekMentioned(append([]string{s.Command}, s.Args...))
	}
	l.noteUnreadServers(configs)
}

func (l *loader) readVendorServers(configs []definition) {
	servers := map[string]Server{}
	for _, config := range configs {
		v, err := l.value(config)
		if err == nil {
			v, err = serverMap(v)
		}
		if err != nil {
			l.fail(CodeInvalidMCP, config.path, err, "its servers are not loaded")
			continue
		}
		for name, definition := range v.Members() {
			if strings.HasPrefix(name, "$") && definition.Kind() != textfile.Object {
				continue // $schema or $comment
			}
			server, err := l.vendorServer(name, config.path, definition)
			if err != nil {
				l.skipServer(config.path, name, definition, err)
				continue
			}
			servers[name] = server
		}
	}
	l.plugin.Servers = sortedValues(servers)
}

// serverMap returns the servers of a config, which may be flat.
func serverMap(config textfile.Value) (textfile.Value, error) {
	fields := config.Fields()
	for _, key := range []string{"mcpServers", "mcp_servers"} {
		if servers, wrapped := fields[key]; wrapped {
			return servers, expect(key, servers, textfile.Object)
		}
	}
	return config, nil
}

func (l *loader) skipServer(file, name string, v textfile.Value, err error) {
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		fault.Line = cmp.Or(fault.Line, v.Line) // a missing field has no line of its own
		if file == "" {
			fault.Line = 0
		}
	}
	l.fail(CodeInvalidServer, file, err, fmt.Sprintf("server %q is skipped", name))
}

func (l *loader) vendorServer(name, file string, v textfile.Value) (Server, error) {
	if v.Kind() != textfile.Object {
		return Server{}, faultAt(v, "it must be an object", "it is %s", v.Kind())
	}
	f := v.Fields()
	transport, err := vendorTransport(f)
	if err != nil {
		return Server{}, err
	}
	s := Server{Name: name, Path: file, Transport: transport}
	if transport == TransportStdio {
		err = l.fillProcess(&s, f)
	} else {
		err = l.fillEndpoint(&s, f)
	}
	for _, variable := range s.Variables() {
		if setting, declared := findSetting(l.plugin.UserConfig, variable.Name); declared && variable.Setting {
			s.Settings = append(s.Settings, setting)
		}
	}
	return s, err
}

func vendorTransport(f map[string]textfile.Value) (Transport, error) {
	kind := f["type"].Text()
	switch strings.ToLower(kind) {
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
	s.Command, s.Args, s.Env, s.Cwd = strings.TrimSpace(f["command"].Text()), textList(f["args"]), textMap(f["env"]), f["cwd"].Text()
	for v := range f["env_vars"].Items() {
		if name := cmp.Or(v.Text(), v.Fields()["name"].Text()); IsVariableName(name) {
			s.EnvVars = append(s.EnvVars, name)
		}
	}
	if err := expect("command", f["command"], textfile.String); err != nil {
		return err
	}
	if s.Command == "" {
		return faultAt(f["command"], "name the program to run", `"command" is empty`)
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
	if scopes := append(oauth["scopes"].Texts(), f["scopes"].Texts()...); len(scopes) > 0 {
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
		v := fields[name]
		if !v.Given() {
			continue
		}
		if err := expect(name, v, kind); err != nil {
			return err
		}
		children := slices.Collect(maps.Values(v.Fields()))
		if kind == textfile.List {
			children = slices.Collect(v.Items())
		}
		if slices.ContainsFunc(children, func(c textfile.Value) bool { return c.Kind() == textfile.List || c.Kind() == textfile.Object }) {
			return faultAt(v, "it may hold only strings", "%q holds a list or an object", name)
		}
	}
	return nil
}

// noteUnreadServers names the servers that are only in a config that this plugin's format does not read.
func (l *loader) noteUnreadServers(read []definition) {
	if l.options.Strict {
		return
	}
	unread := []definition{{path: portableMCP}, {path: vendorMCP}}
	why := `name this file under "mcpServers" in the manifest`
	if l.portable.exists() {
		why = "an Agent Plugins package keeps its servers in " + portableMCP
		if l.usesPortableMCP() {
			unread = l.definitions("mcpServers", vendorMCP)
		}
	}
	for _, config := range unread {
		if slices.ContainsFunc(read, func(d definition) bool { return d.path == config.path }) {
			continue
		}
		v, _ := l.value(config) // a file that is not used may be absent or broken
		v, _ = serverMap(v)
		for name, server := range v.Members() {
			_, loaded := slices.BinarySearchFunc(l.plugin.Servers, name, func(s Server, name string) int { return strings.Compare(s.Name, name) })
			if !loaded && server.Kind() == textfile.Object {
				l.report(SeverityWarning, CodeUnlistedServer, placeOf(config.path, server), "server %q is not loaded; %s", name, why)
			}
		}
	}
}
