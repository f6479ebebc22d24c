package source

import (
	"context"
	"errors"
	"path"
	"strings"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
)

const kindCatalog Kind = "catalog"

// catalogFile is the kind of a marketplace that is one JSON file at a URL.
type catalogFile struct{}

// CatalogFile is the name of the only file in the tree of such a marketplace. It is "" for any other source.
func (s Source) CatalogFile() string {
	u := webAddress(s.URL)
	if s.Kind != kindCatalog || u == nil {
		return ""
	}
	return path.Base(u.Path)
}

func (catalogFile) owns(s Source) bool { return s.Kind == kindCatalog }

func (catalogFile) parse(typed Typed) (Source, error) {
	u := webAddress(typed.Text)
	if !typed.Marketplace || u == nil || !strings.HasSuffix(strings.ToLower(u.Path), ".json") {
		return Source{}, errOtherKind
	}
	// A forge's page of a catalog leads to its repository, which has the plugins too.
	if s, err := parseAddress(Typed{Text: typed.Text}); err == nil && surelyGit(s) {
		return Source{}, errOtherKind
	}
	if err := web.CheckEndpoint(u); err != nil {
		return Source{}, err
	}
	return Source{Kind: kindCatalog, Source: fetch.Source{URL: u.String()}}.Refine(typed.Ref, "")
}

func (c catalogFile) admit(s Source) (Source, error) {
	admitted, err := c.parse(Typed{Text: s.URL, Marketplace: true})
	if errors.Is(err, errOtherKind) {
		err = fault.Invalid.Errorf("%q is no URL of a JSON file", s.URL)
	}
	return admitted, err
}

func (catalogFile) origin(s Source) string { return s.URL }

func (catalogFile) open(ctx context.Context, _ *Opener, s Source, _ string, _ ...fetch.Option) (*fetch.Tree, error) {
	if err := checkShareable(s.URL); err != nil {
		return nil, err
	}
	data, _, err := web.DefaultTransport.Get(ctx, s.URL, marketplace.MaxCatalogBytes)
	if err != nil {
		return nil, err
	}
	return fetch.FromFS(fstest.MapFS{s.CatalogFile(): {Data: data}}), nil
}
