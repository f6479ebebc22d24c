package manifest

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// apiServer is the name of an OpenAI plugin's one server.
const apiServer = "api"

// OpenAI is what an OpenAI plugin has beside its server. Its JSON holds no schemas, since every listing reads it.
type OpenAI struct {
	NameForHuman        string           `json:"nameForHuman"`
	NameForModel        string           `json:"nameForModel"`
	DescriptionForModel string           `json:"descriptionForModel"`
	Auth                openapi.AuthType `json:"auth"`
	Credentials         openapi.Auth     `json:"credentials"`        // how they are got and sent
	API                 string           `json:"api"`                // the document's URL, if it has one
	BaseURL             string           `json:"baseUrl"`            // where calls go
	BasePath            string           `json:"basePath,omitempty"` // follows a URL of the user's that has no path
	Tools               int              `json:"tools"`
	Operations          []Operation      `json:"operations"`
}

// Operation is one tool of an OpenAI plugin.
type Operation = openapi.Summary

// BuiltIn reports whether plugrack itself is the server. Its tools are then known with nothing started,
// it has no definition that an agent could take, and its settings come from no environment.
func (s Server) BuiltIn() bool { return s.Transport == TransportOpenAPI }

// DeclaresTools reports whether p's tools are known with nothing started.
func (p *Plugin) DeclaresTools() bool { return slices.ContainsFunc(p.Servers, Server.BuiltIn) }

// DeclaredTools returns them.
func (p *Plugin) DeclaredTools() ([]toolschema.Tool, error) {
	return openapi.Definitions{Folder: p.Derived}.Tools()
}

// isSnapshot reports whether the package was made from an OpenAI plugin or an OpenAPI document.
func (l *loader) isSnapshot() bool { return !l.options.Strict && l.has(openapi.OriginFile) }

// openAIManifest returns the path of the package's ai-plugin.json, or "".
func (l *loader) openAIManifest() string {
	for _, name := range openapi.ManifestPaths() {
		if !l.options.Strict && l.has(name) {
			return name
		}
	}
	return ""
}

// readOpenAIManifest makes a package an OpenAI plugin if it has nothing else for an agent.
func (l *loader) readOpenAIManifest() {
	p := l.plugin
	switch name := l.openAIManifest(); {
	case name == "":
	case len(p.Skills)+len(p.Servers) > 0 || slices.ContainsFunc(p.Parts, func(part Part) bool { return part.Kind.Transferable() }):
		l.report(SeverityWarning, CodeOtherManifest, place{path: name},
			"not loaded beside the plugin's other parts; for its API, also install this file or the host that serves it")
	default:
		l.loadSnapshot()
	}
}

func (l *loader) loadSnapshot() {
	if err := l.readSnapshot(); err != nil {
		l.refuse(CodeInvalidManifest, "", err)
	}
}

func (l *loader) readSnapshot() error {
	root, err := fs.Sub(l.repo, l.root)
	if err != nil {
		return err
	}
	snapshot, err := openapi.ReadSnapshot(root)
	if err != nil {
		return err
	}
	m, err := snapshot.ReadManifest()
	if err != nil {
		return err
	}
	p := l.plugin
	document := snapshot.Origin.DocumentFile
	p.Format = FormatOpenAI
	p.ManifestPath = document
	if m != nil {
		p.ManifestPath = l.openAIManifest()
		l.describeOpenAI(m, snapshot.Origin.DocumentURL)
		for _, d := range m.Diagnostics {
			d.Path = p.ManifestPath
			l.add(d, "%s", d.Message)
		}
	}
	api, converted, err := snapshot.Load(l.options.Derived)
	if err != nil {
		return err
	}
	p.Derived.Kept = l.options.Derived
	if converted != nil {
		p.Derived.Made = map[string][]byte{openapi.ConvertedFile: converted}
	}
	if m == nil {
		summary, _, _ := strings.Cut(api.Description, "\n\n")
		l.describeOpenAI(&openapi.Manifest{
			NameForHuman: api.Title, DescriptionForHuman: summary, DescriptionForModel: summary, Auth: api.Auth,
		}, snapshot.Origin.DocumentURL)
	}
	p.Version = api.Version
	p.License = api.License
	for _, d := range api.Diagnostics {
		l.add(d, "%s", d.Message)
	}
	return l.addAPI(document, api)
}

func (l *loader) describeOpenAI(m *openapi.Manifest, documentURL string) {
	p := l.plugin
	if name := cmp.Or(m.NameForModel, m.NameForHuman); strings.ContainsFunc(strings.ToLower(name), isLowerAlnum) {
		p.Name = MakeName(name)
	}
	p.Description = m.DescriptionForHuman
	p.OpenAI = &OpenAI{
		NameForHuman: m.NameForHuman, NameForModel: m.NameForModel, DescriptionForModel: m.DescriptionForModel,
		Auth: m.Auth.Type, Credentials: m.Auth, API: documentURL, Operations: []Operation{},
	}
}

func (l *loader) addAPI(document string, api *openapi.API) error {
	if len(api.Operations) == 0 {
		hint := "add one under `paths`"
		if len(api.Diagnostics) > 0 && api.Diagnostics[0].Code == openapi.CodeSkipped {
			hint = api.Diagnostics[0].Message
		}
		return &textfile.Error{File: document, Cause: "it has no operation that can become a tool", Hint: hint}
	}
	p := l.plugin
	p.OpenAI.Operations = api.Operations
	p.OpenAI.Tools = len(api.Operations)
	p.OpenAI.BaseURL = api.BaseURL
	p.OpenAI.BasePath = api.BasePath
	p.UserConfig = p.OpenAI.settings()
	p.Servers = []Server{{Name: apiServer, Transport: TransportOpenAPI, Path: document, URL: api.BaseURL, Settings: p.UserConfig}}
	return nil
}
