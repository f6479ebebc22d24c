package install

import (
	"errors"
	"testing"
)

func TestAFailureNamesItsPluginOnce(t *testing.T) {
	for _, c := range []struct{ name, cause, want string }{
		{"check", "check for an update: no answer", "check: check for an update: no answer"},
		{"acme/shop#v2", "acme/shop: no such ref", "acme/shop: no such ref"},
		{"./shop", "./shop is no plugin", "./shop is no plugin"},
	} {
		if got := Failures([]Skip{failed(c.name, errors.New(c.cause)).skip}).Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
