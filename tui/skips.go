package tui

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/install"
)

// skipErrors are the plugins that a plan left out.
type skipErrors []install.Skip

// failedSkips returns the failures among skips as one error, or nil.
func failedSkips(skips []install.Skip) error {
	failed := slices.DeleteFunc(slices.Clone(skips), func(s install.Skip) bool { return s.Err == nil })
	if len(failed) == 0 {
		return nil
	}
	return skipErrors(failed)
}

func (skips skipErrors) Error() string { return install.Failures(skips).Error() }

func (skips skipErrors) Unwrap() error { return install.Failures(skips) }

// At returns the error of a plugin, named with or without its marketplace.
func (skips skipErrors) At(target string) error {
	for _, skip := range skips {
		if skip.Name == target || strings.HasPrefix(target, skip.Name+"@") {
			return skip.Err
		}
	}
	return nil
}
