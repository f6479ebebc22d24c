package author

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Validate checks the plugin or the marketplace in a folder for these agents, or for all.
// The path may also be that of its manifest. Faults in the files are findings, not an error.
func (s *Service) Validate(ctx context.Context, typed string, agents ...agent.Name) (Result, error) {
	dir, err := rootOf(typed)
	if err != nil {
		return Result{}, err
	}
	wanted := slices.DeleteFunc(agent.All(), func(name agent.Name) bool {
		// No plugin is written for a converted agent, so what that lacks is news only to an author who asks.
		return (len(agents) > 0 || name.Converted()) && !slices.Contains(agents, name)
	})
	result := Result{Path: dir, Plugins: []string{}, Agents: wanted, Marketplace: offer.HasCatalog(os.DirFS(dir))}
	var findings []Finding
	places := []place{{Place: offer.Place{Source: source.Folder(dir)}}}
	if result.Marketplace {
		findings, places = checkMarketplace(dir, wanted)
	}
	for _, checked := range parallel.Map(places, func(at place) pluginResult { return s.checkPlugin(ctx, at, wanted) }) {
		if checked.err != nil {
			return Result{}, checked.err
		}
		if !slices.Contains(result.Plugins, checked.name) {
			result.Plugins = append(result.Plugins, checked.name)
		}
		findings = append(findings, checked.findings...)
	}
	result.settle(findings)
	return result, nil
}

// rootOf returns the folder that a path stands for.
func rootOf(typed string) (string, error) {
	name, err := filepath.Abs(typed)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.Unknown.Errorf("%s does not exist; name the folder of a plugin or a marketplace", typed)
	case err != nil:
		return "", err
	case info.IsDir():
		return name, nil
	}
	manifests := slices.Concat(marketplace.Paths(), manifest.Paths("."))
	slices.SortFunc(manifests, func(a, b string) int { return len(b) - len(a) })
	for _, file := range manifests {
		if dir, found := strings.CutSuffix(name, "/"+file); found {
			return dir, nil
		}
	}
	return "", fault.Invalid.Errorf("%s is no manifest; name the folder of a plugin or a marketplace", typed)
}

// A place is a plugin's folder and, if a catalog lists it, where that does.
type place struct {
	offer.Place
	catalog string
	line    int
}

// locate makes a finding's path start at the folder that is validated.
func (at place) locate(f *Finding) {
	if f.Path != "" || at.catalog == "" {
		f.Path = path.Join(at.Source.Path, f.Path)
		return
	}
	f.Path = at.catalog
	f.Line = at.line
	if f.Code == manifest.CodeMissingPath { // agents pass over an entry's path, and load the rest
		f.Severity = diagnostic.Warning
	}
}

type pluginResult struct {
	name     string
	findings []Finding
	err      error
}

func (s *Service) checkPlugin(ctx context.Context, at place, agents []agent.Name) pluginResult {
	c, err := s.offers.Read(ctx, at.Place, offer.ReadOptions{})
	if err != nil {
		return pluginResult{err: err}
	}
	defer c.Close()
	var findings []Finding
	if c.Contents.Refusal == "" {
		r := reporter{findings: &findings}
		checkPrompts(r, c, c.Contents)
		for _, name := range agents {
			r.agents = []agent.Name{name}
			if name == agent.Claude {
				checkForClaude(r, c)
			}
			checkLosses(r, c, name)
		}
	}
	findings = append(loadFindings(c.Contents, findings, at.catalog != ""), findings...)
	for i := range findings {
		findings[i].Plugin = c.Name
		at.locate(&findings[i])
	}
	return pluginResult{name: c.Name, findings: findings}
}

// loadFindings returns the loader's diagnostics, but for those that others say more exactly.
func loadFindings(p *manifest.Plugin, others []Finding, listed bool) []Finding {
	var findings []Finding
	for _, d := range p.Diagnostics {
		covers := func(f Finding) bool {
			lenient := d.Code == manifest.CodeLenientSkill || d.Code == manifest.CodeInvalidField
			return lenient && f.Path == d.Path && f.Line == d.Line && f.Field != "" && (f.Field == d.Field || strings.Contains(d.Message, `"`+f.Field+`"`))
		}
		switch {
		case d.Severity == diagnostic.Info && d.Code == manifest.CodeOtherManifest, slices.ContainsFunc(others, covers):
			continue
		case d.Code == manifest.CodeMissingScript, d.Code == manifest.CodeMisspeltEvent:
			d.Severity = diagnostic.Error // a user can live with it, and the author should not
		case d.Code == manifest.CodeEmpty && p.Format == manifest.FormatPlain && !listed:
			d.Severity = diagnostic.Error
			d.Message = "this folder has no manifest, catalog or part of a plugin; name the plugin's own folder"
		}
		findings = append(findings, Finding{Diagnostic: d})
	}
	if p.Refusal != "" && len(findings) == 0 {
		findings = append(findings, Finding{Diagnostic: diagnostic.Diagnostic{Severity: diagnostic.Error, Code: manifest.CodeLimit, Message: p.Refusal}})
	}
	return findings
}

// readJSON returns the zero Value for a file that is absent or broken, which the loader reports.
func readJSON(fsys fs.FS, name string) textfile.Value {
	data, err := textfile.Read(fsys, name, marketplace.MaxCatalogBytes)
	if err != nil {
		return textfile.Value{}
	}
	v, _ := textfile.ParseObject(name, data)
	return v
}
