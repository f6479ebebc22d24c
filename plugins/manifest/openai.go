package manifest

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
)

// APIServer is the name of an OpenAI plugin's one server.
const APIServer = "api"

// The settings that an OpenAI plugin may ask for.
const (
	SettingToken        = "token"
	SettingClientID     = "client_id"
	SettingClientSecret = "client_secret"
	SettingURL          = "url" // only when its document names no host
)

// OpenAI is what an OpenAI plugin has beside its server. Its JSON holds no schemas, since every listing reads it.
type OpenAI struct {
	NameForHuman        string           `json:"nameForHuman"`
	NameForModel        string           `json:"nameForModel"`
	DescriptionForModel string           `json:"descriptionForModel"`
	Auth                openapi.AuthType `json:"auth"`
	Credentials         openapi.Auth     `json:"credentials"` // how they are got and sent
	API                 string           `json:"api"`         // the document's URL, if it has one
	BaseURL             string           `json:"baseUrl"`     // where calls go
	Tools               int              `json:"tools"`
	Operations          []Operation      `json:"operations"`
	// Definitions are the whole tools. Like a plugin's Files, they do not survive JSON.
	Definitions []*openapi.Operation `json:"-"`
}

// Operation is one tool of an OpenAI plugin.
type Operation struct {
	Name     string `json:"name"`
	Method   string `json:"method"`
	Path     string `json:"path"`
	Summary  string `json:"summary"` // the start of its description
	ReadOnly bool   `json:"readOnly"`
	Digest   string `json:"digest"` // of its whole definition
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
	p, document := l.plugin, snapshot.Origin.DocumentFile
	p.Format, p.ManifestPath = FormatOpenAI, document
	if m != nil {
		p.ManifestPath = l.openAIManifest()
		l.describeOpenAI(m, snapshot.Origin.DocumentURL)
		l.reportProblems(p.ManifestPath, m.Problems)
	}
	api, err := snapshot.Convert()
	if err != nil {
		return err
	}
	if m == nil {
		summary, _, _ := strings.Cut(api.Description, "\n\n")
		l.describeOpenAI(&openapi.Manifest{
			NameForHuman: api.Title, DescriptionForHuman: summary, DescriptionForModel: summary, Auth: api.Auth,
		}, snapshot.Origin.DocumentURL)
	}
	p.Version, p.License = api.Version, api.License
	l.reportProblems(document, api.Problems)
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

func (l *loader) reportProblems(file string, problems []openapi.Problem) {
	for _, problem := range problems {
		severity := SeverityWarning
		if problem.Code == openapi.CodeSkipped {
			severity = SeverityError
		}
		l.report(severity, problem.Code, place{file, problem.Line}, "%s", problem.Message)
	}
}

func (l *loader) addAPI(document string, api *openapi.API) error {
	p := l.plugin
	p.OpenAI.Definitions = api.Operations
	for _, op := range api.Operations {
		const summaryLength = 120
		summary, _, _ := strings.Cut(op.Description, "\n")
		p.OpenAI.Operations = append(p.OpenAI.Operations, Operation{
			Name: op.Name, Method: op.Method, Path: op.Path, ReadOnly: op.ReadOnly, Digest: op.Digest(),
			Summary: fmt.Sprintf("%.*s", summaryLength, summary),
		})
	}
	if p.OpenAI.Tools = len(api.Operations); p.OpenAI.Tools == 0 {
		cure := "add one under `paths`"
		if len(api.Problems) > 0 && api.Problems[0].Code == openapi.CodeSkipped {
			cure = api.Problems[0].Message
		}
		return &textfile.Error{File: document, Cause: "it has no operation that can become a tool", Cure: cure}
	}
	if api.BaseURL != nil {
		p.OpenAI.BaseURL = api.BaseURL.String()
		if err := fetch.CheckEndpoint(api.BaseURL); err != nil {
			return &textfile.Error{File: document, Cause: "calls would go to " + err.Error(), Err: err}
		}
	}
	p.UserConfig = p.OpenAI.settings()
	p.Servers = []Server{{Name: APIServer, Transport: TransportOpenAPI, Path: document, URL: p.OpenAI.BaseURL, Settings: p.UserConfig}}
	return nil
}

// settings lists what the user has to bring, by key: OpenAI was given these out of band.
func (o *OpenAI) settings() (settings []Setting) {
	switch auth := o.Credentials; {
	case auth.Type == openapi.AuthOAuth:
		settings = []Setting{
			{Key: SettingClientID, Title: "OAuth client id", Required: true},
			{Key: SettingClientSecret, Title: "OAuth client secret", Sensitive: true},
		}
	case auth.Scheme == openapi.SchemeBasic:
		settings = []Setting{{Key: SettingToken, Title: "user:password, or its Base64", Required: !auth.Optional, Sensitive: true}}
	case auth.TakesToken():
		settings = []Setting{{Key: SettingToken, Title: "API token", Required: !auth.Optional, Sensitive: true}}
	}
	if o.BaseURL == "" {
		settings = append(settings, Setting{Key: SettingURL, Title: "Base URL of the API", Required: true})
	}
	return settings
}

// api reads an OpenAI plugin's settings, which the caller finds in Used. Nothing that its author wrote is expanded.
func (x *expander) api() Launch {
	for _, setting := range x.server.Settings {
		v, _ := x.setting(setting.Key, Variable{Required: true})
		x.variable(v)
	}
	return Launch{
		URL:   cmp.Or(x.server.URL, x.used[SettingURL]),
		OAuth: OAuth{ClientID: x.used[SettingClientID], ClientSecret: x.used[SettingClientSecret]},
		Used:  x.used,
	}
}
