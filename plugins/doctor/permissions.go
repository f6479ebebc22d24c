package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/fault"
)

// checkPermissions makes the store and the secrets in it their owner's alone.
func (s *Service) checkPermissions() []fault.Finding {
	var findings []fault.Finding
	check := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return nil // nothing is there to protect
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			findings = append(findings, fault.Finding{
				Subject: path, Problem: fmt.Sprintf("other users can open it (mode %o)", info.Mode().Perm()),
				Hint: "chmod go= " + path, Fixed: os.Chmod(path, info.Mode().Perm()&0o700) == nil,
			})
		}
		return nil
	}
	info, err := os.Stat(s.store.Root())
	_ = check(s.store.Root(), fs.FileInfoToDirEntry(info), err)
	_ = filepath.WalkDir(s.store.PrivateRoot(), check)
	return findings
}
