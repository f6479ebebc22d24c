package openapi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/portable"
)

// Bounds on the files that a document refers to.
const (
	maxReferencedFiles = 5000
	maxReferencedBytes = 16 << 20 // of each
	parallelReads      = 8
)

var errTooManyReferences = fmt.Errorf("the document and the files that it refers to are past their limit of %d files or %d MiB; bundle only what is needed",
	maxReferencedFiles, maxDocumentBytes>>20)

// A neighborhood is where the files that a document refers to may lie.
type neighborhood interface {
	holds(address *url.URL) bool
	// read returns nil for a file that is not there. Conversion reports that, if a tool needs the file.
	read(ctx context.Context, address *url.URL) ([]byte, error)
}

// sameOrigin is the neighborhood of a document that was downloaded.
type sameOrigin struct {
	web      Downloader
	document *url.URL
}

func (o sameOrigin) holds(address *url.URL) bool {
	return address.User == nil && web.SameOrigin(address, o.document)
}

func (o sameOrigin) read(ctx context.Context, address *url.URL) ([]byte, error) {
	data, final, err := o.web.Get(ctx, address.String(), maxReferencedBytes)
	if refusal, ok := errors.AsType[*web.StatusError](err); ok && refusal.Code/100 == 4 && refusal.Code != http.StatusTooManyRequests {
		return nil, nil
	}
	if err != nil || !o.holds(final) {
		return nil, err
	}
	return textfile.Decode(data), nil
}

// sameFolder is the neighborhood of a document on disk or in a repository.
type sameFolder struct{ folder fs.FS }

// folderRoot stands before the paths in a folder, so that one that climbs out of it shows.
const folderRoot = "/folder/"

func folderAddress(name string) *url.URL { return &url.URL{Path: folderRoot + name} }

// holds leaves out hidden files, since a document in a home folder lies beside credentials.
func (sameFolder) holds(address *url.URL) bool {
	hidden := strings.Contains(strings.ReplaceAll(address.Path, "/"+wellKnownDir+"/", "/"), "/.")
	return address.Scheme+address.Host == "" && strings.HasPrefix(address.Path, folderRoot) && !hidden
}

func (f sameFolder) read(_ context.Context, address *url.URL) ([]byte, error) {
	data, err := textfile.Read(f.folder, strings.TrimPrefix(address.Path, folderRoot), maxReferencedBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, err
	}
	return data, nil
}

// referencedFile is a file of a document, with where it was found.
type referencedFile struct {
	name    string // in the snapshot
	address *url.URL
	data    []byte
}

// addReferences adds the files that the document at address refers to, and those that they refer to.
func (s *Snapshot) addReferences(ctx context.Context, near neighborhood, address *url.URL) error {
	main := &referencedFile{name: s.Origin.DocumentFile, address: address, data: s.Document}
	known := map[string]*referencedFile{address.String(): main}
	var size atomic.Int64
	size.Store(int64(len(s.Document)))
	s.Origin.References = map[string]map[string]string{}
	s.Referenced = map[string][]byte{}

	for level := []*referencedFile{main}; len(level) > 0; {
		var next []*referencedFile
		for _, from := range level {
			for _, target := range fileReferences(from.data) {
				to, err := from.address.Parse(target)
				if err != nil || !HasExtension(to.Path) || !near.holds(to) {
					continue
				}
				file := known[to.String()]
				if file == nil {
					file = &referencedFile{name: referencedName(len(known), to), address: to}
					known[to.String()] = file
					next = append(next, file)
				}
				if len(known) > maxReferencedFiles {
					return errTooManyReferences
				}
				s.Origin.addReference(from.name, target, file.name)
			}
		}
		if err := readAll(ctx, near, next, &size); err != nil {
			return err
		}
		for _, file := range next {
			if file.data != nil {
				s.Referenced[file.name] = file.data
			}
		}
		level = next
	}
	if len(s.Referenced) == 0 {
		s.Origin.References = nil
	}
	return nil
}

func (o *Origin) addReference(from, target, name string) {
	if o.References[from] == nil {
		o.References[from] = map[string]string{}
	}
	o.References[from][target] = name
}

// referencedName has a number, so that no two files clash on any file system.
func referencedName(number int, address *url.URL) string {
	return fmt.Sprintf("referenced/%d-%s", number, portable.ArgumentNames.Clean(path.Base(address.Path)))
}

// readAll reads files, and adds their sizes to size.
func readAll(ctx context.Context, near neighborhood, files []*referencedFile, size *atomic.Int64) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for _, file := range files {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			file.data, err = near.read(ctx, file.address)
			if err != nil {
				return fmt.Errorf("%w, a file that a $ref names: %w", ErrIncomplete, err)
			}
			if size.Add(int64(len(file.data))) > maxDocumentBytes {
				return errTooManyReferences
			}
			return nil
		})
	}
	return group.Wait()
}

var fileReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$ref["']?\s*:\s*(?:[>|]-?\s+)?("[^"#\n]+|'[^'#\n]+|[^"'#\s,}\]]+)`)
})

// fileReferences finds the files that $refs name. It reads the text, to spare a second parse of a large document.
func fileReferences(data []byte) (targets []string) {
	seen := map[string]bool{}
	for len(targets) <= maxReferencedFiles {
		match := fileReference().FindSubmatchIndex(data)
		if match == nil {
			break
		}
		target := strings.ReplaceAll(strings.TrimLeft(string(data[match[2]:match[3]]), `"'`), `\/`, "/")
		data = data[match[1]:]
		if !seen[target] {
			seen[target] = true
			targets = append(targets, target)
		}
	}
	return targets
}
