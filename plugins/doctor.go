package plugins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Finding is one fault that Doctor found.
type Finding struct {
	Subject string `json:"subject"` // a plugin, a marketplace, an agent or a path
	Problem string `json:"problem"`
	Cure    string `json:"cure"`
	Fixed   bool   `json:"fixed"`

	mend func(context.Context) error // nil if only the user can
}

// Doctor checks the state, permissions, each package against its digest, the
// programs that servers need, and the agents. It always mends what needs neither
// the network nor a choice. With fix it also fetches damaged packages and
// snapshots again, keeping copies of edited files.
func (m *Manager) Doctor(ctx context.Context, fix bool) ([]Finding, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(m.store.Root()); errors.Is(err, fs.ErrNotExist) {
		return []Finding{}, nil
	}
	findings := m.checkPermissions()
	m.store.Tidy()
	m.pruneCache()
	for _, market := range state.Registered() {
		findings = append(findings, m.checkSnapshot(market)...)
	}
	findings = append(findings, slices.Concat(sideBySide(state.Installed(), m.checkPackage)...)...)
	findings = sideBySide(findings, func(f Finding) Finding {
		if fix && f.mend != nil {
			if err := f.mend(ctx); err != nil {
				f.Cure = "mending it failed: " + err.Error()
			} else {
				f.Fixed = true
			}
		}
		return f
	})
	records, err := m.installedAll(nil)
	if err != nil {
		return nil, err
	}
	for _, p := range records {
		findings = append(findings, m.checkPrograms(p)...)
	}
	return orEmpty(append(findings, m.checkAgents(ctx)...)), ctx.Err()
}

// checkPermissions makes the store and the secrets in it their owner's alone.
func (m *Manager) checkPermissions() []Finding {
	var findings []Finding
	check := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return nil // nothing is there to protect
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			findings = append(findings, Finding{
				Subject: path, Problem: fmt.Sprintf("other users can open it (mode %o)", info.Mode().Perm()),
				Cure: "chmod go= " + path, Fixed: os.Chmod(path, info.Mode().Perm()&0o700) == nil,
			})
		}
		return nil
	}
	info, err := os.Stat(m.store.Root())
	_ = check(m.store.Root(), fs.FileInfoToDirEntry(info), err)
	_ = filepath.WalkDir(m.store.PrivateRoot(), check)
	return findings
}

func (m *Manager) checkSnapshot(market *store.Marketplace) []Finding {
	if _, err := m.store.Snapshot(market.Name); err == nil {
		return nil
	}
	return []Finding{{
		Subject: "marketplace " + market.Name, Problem: "its snapshot is missing or damaged",
		Cure: "plugrack doctor --fix fetches it again",
		mend: func(ctx context.Context) error {
			_, err := m.RefreshMarketplaces(ctx, market.Name)
			return err
		},
	}}
}

// checkPackage leaves added files alone: servers put caches beside their code.
func (m *Manager) checkPackage(p *store.Plugin) []Finding {
	edits, err := m.store.Edits(p.Current)
	if err == nil && len(edits.Changed) == 0 {
		return nil
	}
	problem := "files differ from its digest: " + someOf(edits.Changed)
	if errors.Is(err, fs.ErrNotExist) {
		problem = "its files are gone"
	} else if err != nil {
		problem = "its files cannot be checked: " + err.Error()
	}
	return []Finding{{
		Subject: p.Name, Problem: problem,
		Cure: "plugrack doctor --fix puts the published files back, and keeps copies of edited ones in " + m.store.KeptRoot(),
		mend: func(ctx context.Context) error { return m.reinstall(ctx, p) },
	}}
}

// reinstall needs no consent: the digest shows it to be what was accepted before.
func (m *Manager) reinstall(ctx context.Context, p *store.Plugin) error {
	pl, err := m.planner()
	if err != nil {
		return err
	}
	change, err := pl.repair(ctx, p)
	if err != nil {
		return err
	}
	_, err = m.Apply(ctx, &Plan{Changes: []*Change{change}}, ApplyOptions{})
	return err
}

// What to install for the launchers that most servers use.
var programCures = map[string]string{
	"npx": "install Node.js", "node": "install Node.js", "uvx": "install uv", "uv": "install uv",
	"bun": "install Bun", "bunx": "install Bun", "docker": "install Docker", "dnx": "install the .NET SDK",
}

func (m *Manager) checkPrograms(p *store.Plugin) []Finding {
	var findings []Finding
	for _, server := range m.contents(p).Servers {
		program := server.Command
		if !p.ServerOn(server.Name) || server.Transport != manifest.TransportStdio ||
			program == ownCommand || strings.ContainsAny(program, "/$") {
			continue
		}
		if _, err := exec.LookPath(program); err != nil {
			cure, known := programCures[program]
			if !known {
				cure = "install " + program
			}
			findings = append(findings, Finding{
				Subject: p.Name + "/" + server.Name, Problem: program + " is not on the PATH", Cure: cure + ", or turn the server off",
			})
		}
	}
	return findings
}
