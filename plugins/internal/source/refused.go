package source

import (
	"os"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
)

// refused names the sources that plugrack does not take, which would else be mistaken for a repository or an API.
type refused struct{ unknown }

func (refused) parse(typed Typed) (Source, error) {
	if s, err := parseAddress(typed); err == nil && s.Local() {
		if info, err := os.Stat(s.Dir); err == nil && info.IsDir() {
			return Source{}, errOtherKind
		}
	}
	if err := marketplace.CheckKind(typed.Text); err != nil {
		return Source{}, fault.Unsupported.Errorf("it is %w", err)
	}
	return Source{}, errOtherKind
}
