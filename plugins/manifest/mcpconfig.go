package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// maxServers bounds what one plugin can make plugrack show, and start.
const maxServers = 10_000

// usesPortableMCP reports whether mcp.json, or its absence, settles the plugin's servers.
func (l *loader) usesPortableMCP() bool {
	return l.options.Strict || l.portable.exists() && l.has(portableMCP)
}

// mcpConfigs returns the main manifest's definitions of servers.
func (l *loader) mcpConfigs() []definition {
	switch {
	case l.usesPortableMCP():
		return l.existing([]string{portableMCP})
	case l.portable.exists() && !l.vendor.exists():
		return l.definitions(serversField) // only an entry's: the package itself follows §7.2.2
	case l.vendor.format == FormatCursor:
		return l.definitions(serversField, portableMCP, vendorMCP)
	case l.vendor.format == FormatCopilot:
		return l.definitions(serversField, githubMCP, vendorMCP)
	}
	return l.definitions(serversField, vendorMCP)
}

// readServers lets a bad config cost only its own servers, and a bad server only itself (§7.2.2).
func (l *loader) readServers(configs []definition) []Server {
	serverMap := vendorServerMap
	fill := l.fillVendor
	if l.usesPortableMCP() {
		serverMap = portableServerMap
		fill = l.fillPortable
	}
	servers := map[string]Server{}
	for _, config := range configs {
		l.configsRead[config.path] = true
		v, err := l.value(config)
		if err == nil {
			v, err = serverMap(v)
		}
		if err == nil {
			err = checkServerCount(v, len(servers))
		}
		if err != nil {
			l.fail(CodeInvalidMCP, config.path, err, "its servers are not loaded")
			continue
		}
		l.addServers(servers, config.path, v, fill)
	}
	for _, s := range servers {
		l.seekMentioned(s.Command)
		l.seekMentioned(s.Args...)
	}
	return sortedValues(servers)
}

func checkServerCount(definitions textfile.Value, count int) error {
	for range definitions.Members() {
		count++
		if count > maxServers {
			return &textfile.Error{Cause: "the plugin has more than the limit of 10,000 servers", Hint: "split it", Err: ErrLimit}
		}
	}
	return nil
}

// addServers reads the definitions of one file. The later of a name wins.
func (l *loader) addServers(servers map[string]Server, file string, definitions textfile.Value, fill func(*Server, textfile.Value) error) {
	seen := map[string]bool{}
	for name, v := range definitions.Members() {
		if seen[name] {
			l.report(SeverityWarning, CodeUnlistedServer, placeOf(file, v), "server %q is given twice, and only the last that is valid loads; rename one", name)
		}
		seen[name] = true
		s := Server{Name: name, Path: file}
		if v.Kind() != textfile.Object {
			if !strings.HasPrefix(name, "$") || l.usesPortableMCP() { // $schema or $comment
				l.skipServer(s, v, faultAt(v, "it must be an object", "it is %s", v.Kind()))
			}
		} else if err := fill(&s, v); err != nil {
			l.skipServer(s, v, err)
		} else {
			servers[name] = s
			l.checkScript(placeOf(file, v), append([]string{s.Command}, s.Args...))
		}
	}
}

func (l *loader) skipServer(s Server, v textfile.Value, err error) {
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		v.Line = cmp.Or(fault.Line, v.Line) // a missing field has no line of its own
		fault.Line = placeOf(s.Path, v).line
	}
	l.fail(CodeInvalidServer, s.Path, err, fmt.Sprintf("server %q is skipped", s.Name))
}

// noteUnreadServers names the servers that are only in a config that no agent reads.
func (l *loader) noteUnreadServers() {
	if l.options.Strict {
		return
	}
	unread := []definition{{path: portableMCP}, {path: vendorMCP}}
	why := `name this file under "mcpServers" in the manifest`
	if l.portable.exists() {
		why = "an Agent Plugins package keeps its servers in " + portableMCP
		if l.usesPortableMCP() {
			unread = l.definitions(serversField, vendorMCP)
		}
	}
	loaded := map[string]bool{}
	for _, s := range l.plugin.AllServers() {
		loaded[s.Name] = true
	}
	for _, config := range unread {
		if l.configsRead[config.path] {
			continue
		}
		v, _ := l.value(config) // a file that is not used may be absent or broken
		v, _ = vendorServerMap(v)
		for name, server := range v.Members() {
			if !loaded[name] && server.Kind() == textfile.Object {
				l.report(SeverityWarning, CodeUnlistedServer, placeOf(config.path, server), "server %q is not loaded; %s", name, why)
			}
		}
	}
}
