package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/plugrack/plugrack/fetch/web"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// portableServerMap returns the servers of an mcp.json, or why it turns off MCP (§7.2.2).
func portableServerMap(config textfile.Value) (textfile.Value, error) {
	if err := checkSchema(config.Field("$schema"), "mcp.schema.json"); err != nil {
		return textfile.Value{}, err
	}
	for key, v := range config.Members() {
		if key != "$schema" && key != "mcpServers" {
			return textfile.Value{}, faultAt(v, `the file may hold only "$schema" and "mcpServers"`, "%q is not a known field", key)
		}
	}
	servers := config.Field("mcpServers")
	return servers, expect("mcpServers", servers, textfile.Object)
}

// fillPortable applies §7.2.1 to one server.
func (l *loader) fillPortable(s *Server, v textfile.Value) error {
	f := v.Fields("type", "command", "args", "env", "cwd", "url", "headers")
	s.Transport = Transport(f["type"].Text())
	s.Portable = true
	if err := checkVariant(f["type"], v); err != nil {
		return err
	}
	if s.Transport != TransportStdio {
		s.URL = f["url"].Text()
		s.Headers = textMap(f["headers"])
		return cmp.Or(checkPortableURL(f["url"]), checkHeaders(f["headers"]))
	}
	s.Command = f["command"].Text()
	s.Args = f["args"].Texts()
	s.Env = textMap(f["env"])
	s.Cwd = f["cwd"].Text()
	return cmp.Or(l.checkPortableCommand(f["command"]), checkPortableEnv(f["env"]), l.checkPortableCwd(f["cwd"]))
}

// checkVariant checks that a server has the fields of its type, and no others.
func checkVariant(kind, server textfile.Value) error {
	const types = `make it "stdio", "streamable-http" or "sse"`
	var required string
	var optional map[string]textfile.Kind
	transport := Transport(kind.Text())
	switch {
	case kind.Kind() != textfile.String:
		return faultAt(kind, types, `"type" is %s`, kind.Kind())
	case transport == TransportStdio:
		required = "command"
		optional = map[string]textfile.Kind{"args": textfile.List, "env": textfile.Object, "cwd": textfile.String}
	case transport == TransportHTTP || transport == TransportSSE:
		required = "url"
		optional = map[string]textfile.Kind{"headers": textfile.Object}
	default:
		return faultAt(kind, types, `"type" is %q`, transport)
	}
	for key, v := range server.Members() {
		if key == "type" || key == required {
			continue
		}
		wanted, known := optional[key]
		if !known {
			return faultAt(v, "remove it", "%q is no field of a server of type %s", key, transport)
		}
		if err := expectTexts(key, v, wanted, textfile.String); err != nil {
			return err
		}
	}
	return expect(required, server.Field(required), textfile.String)
}

func (l *loader) checkPortableCommand(v textfile.Value) error {
	command := v.Text()
	switch {
	case strings.HasPrefix(command, "./"):
		return l.checkInside("command", v, command)
	case command == "" || command == "." || command == ".." || strings.ContainsAny(command, "/\\\x00"):
		return faultAt(v, `give a bare program name, or a path that starts with "./"`, `"command" is %q`, command)
	case strings.ContainsAny(command, " \t\r\n"):
		return faultAt(v, `name one program, and put the rest in "args"`, `"command" is the command line %q`, command)
	}
	return nil
}

func checkPortableEnv(env textfile.Value) error {
	for name, v := range env.Members() {
		if name == "PLUGIN_ROOT" || name == "PLUGIN_DATA" {
			return faultAt(v, "remove it: the client sets it", `"env" sets %s`, name)
		}
		// "PLUGIN_ROOT=x" as a key would set the reserved variable indirectly.
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return faultAt(v, "rename it", `"env" has the key %q, which cannot name a variable`, name)
		}
	}
	return nil
}

func (l *loader) checkPortableCwd(v textfile.Value) error {
	if !v.Given() {
		return nil
	}
	start, rest, hasRest := strings.Cut(v.Text(), "/")
	switch {
	case start == "${PLUGIN_ROOT}" || start == "." && hasRest:
		return l.checkInside("cwd", v, "./"+rest)
	case start != "${PLUGIN_DATA}":
		return faultAt(v, `start it with "./", "${PLUGIN_ROOT}" or "${PLUGIN_DATA}"`, `"cwd" is %q`, v.Text())
	case climbs(rest):
		return escapeAt(v, "cwd", "the data folder")
	}
	return nil
}

// checkInside checks that a server's relative path stays in the package. It need not exist yet.
func (l *loader) checkInside(field string, v textfile.Value, relative string) error {
	if climbs(relative) {
		return escapeAt(v, field, "the plugin")
	}
	if _, err := l.find(path.Clean(relative)); errors.Is(err, errEscapes) {
		return escapeAt(v, field, "the plugin")
	}
	return nil
}

func climbs(relative string) bool { return paths.Under("..", path.Clean("./"+relative)) }

func escapeAt(v textfile.Value, field, folder string) error {
	cause := fmt.Sprintf("%q is %q, which leads outside %s", field, v.Text(), folder)
	return &textfile.Error{Line: v.Line, Cause: cause, Hint: "give a path inside it", Err: errEscapes}
}

// checkPortableURL never quotes the URL, which may hold a password.
func checkPortableURL(v textfile.Value) error {
	u, err := url.Parse(v.Text())
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
		return faultAt(v, "write it as https://host/path", `"url" is not an absolute HTTP or HTTPS URL`)
	case u.User != nil:
		return faultAt(v, "remove it", `"url" holds user information`)
	case strings.Contains(v.Text(), "#"):
		return faultAt(v, "remove it", `"url" has a fragment`)
	case web.CheckEndpoint(u) != nil:
		return faultAt(v, "use HTTPS", `"url" is plain HTTP to %s, which is not loopback`, u.Hostname())
	}
	return nil
}

func checkHeaders(headers textfile.Value) error {
	seen := map[string]bool{}
	for name, v := range headers.Members() {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return faultAt(v, "rename it", "%q cannot name an HTTP header", name)
		case !httpguts.ValidHeaderFieldValue(v.Text()):
			return faultAt(v, "remove it", "the header %s holds a control character", name)
		case seen[strings.ToLower(name)]:
			return faultAt(v, "keep one", "the header %s is given twice", name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}
