package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// unpacker streams a pack into a segment. No object is ever whole in memory.
type unpacker struct {
	to       *segmentWriter
	room     int64 // bytes that may still be unpacked
	tooLarge error
	whole    []unpacked
	// Deltas wait for the end of the pack, as a base may come after its delta.
	byOffset map[int64][]delta
	byHash   map[plumbing.Hash][]delta
	waiting  int
}

type unpacked struct {
	record
	position int64 // in the pack
}

type delta struct {
	instructions object
	position     int64
}

// unpack reads one whole pack, checksum included. It calls progress after each object.
func unpack(ctx context.Context, pack io.Reader, to *segmentWriter, progress func(done, total int)) error {
	u := unpacker{
		to:       to,
		room:     transfer.MaxDownload,
		tooLarge: transfer.Errorf(transfer.ErrLimit, "the download unpacks to more than the limit of 1 GiB"),
		byOffset: map[int64][]delta{},
		byHash:   map[plumbing.Hash][]delta{},
	}
	if b := transfer.BudgetOf(ctx); b != nil && b.Size < transfer.MaxDownload/budgetExpansion {
		u.room = b.Size * budgetExpansion
		u.tooLarge = transfer.ErrBudget
	}
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	if count > maxObjects {
		return transfer.Errorf(transfer.ErrLimit, "the download has %d objects, more than the limit of %d", count, maxObjects)
	}
	// Trust the count only so far: it is the server's word.
	to.records = slices.Grow(to.records, min(int(count), 1<<15))
	u.whole = make([]unpacked, 0, min(int(count), 1<<15))
	for i := range int(count) {
		if err := errors.Join(ctx.Err(), u.next(scanner)); err != nil {
			return err
		}
		progress(i+1, int(count))
	}
	if _, err := scanner.Checksum(); err != nil {
		return err
	}
	return u.resolve(ctx)
}

func (u *unpacker) next(scanner *packfile.Scanner) error {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	if err := u.reserve(header.Length); err != nil {
		return err
	}
	inflate := func(w io.Writer) error {
		_, _, err := scanner.NextObject(w)
		return err
	}
	switch header.Type {
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
		r, err := u.to.add(header.Type, header.Length, inflate)
		u.whole = append(u.whole, unpacked{r, header.Offset})
		return err
	case plumbing.OFSDeltaObject, plumbing.REFDeltaObject:
		var head deltaHead
		instructions, err := u.to.append(header.Type, func(w io.Writer) error { return inflate(io.MultiWriter(w, &head)) })
		if err != nil {
			return err
		}
		if d := (delta{instructions, header.Offset}); header.Type == plumbing.OFSDeltaObject {
			u.byOffset[header.OffsetReference] = append(u.byOffset[header.OffsetReference], d)
		} else {
			u.byHash[header.Reference] = append(u.byHash[header.Reference], d)
		}
		u.waiting++
		// Count the result now, so that a bomb is refused before any of it goes off.
		_, size, err := readDeltaSizes(&head)
		return errors.Join(err, u.reserve(size))
	default:
		return fmt.Errorf("unknown object type %d", header.Type)
	}
}

func (u *unpacker) reserve(size int64) error {
	if size < 0 || size > u.room {
		return u.tooLarge
	}
	u.room -= size
	return nil
}

// resolve applies the deltas a generation at a time: those on whole objects, then those on the results.
func (u *unpacker) resolve(ctx context.Context) error {
	patcher := newPatcher()
	bases := u.whole
	for depth := 1; u.waiting > 0; depth++ {
		if len(bases) == 0 {
			return errors.New("a delta's base is missing")
		}
		if depth > maxDeltaDepth {
			return transfer.Errorf(transfer.ErrLimit, "a chain of deltas is longer than the limit of %d", maxDeltaDepth)
		}
		if err := u.to.flush(); err != nil {
			return err
		}
		var results []unpacked
		for _, base := range bases {
			deltas := slices.Concat(u.byOffset[base.position], u.byHash[base.id])
			delete(u.byHash, base.id) // A pack may hold the same base twice.
			for _, d := range deltas {
				r, err := patcher.apply(ctx, u.to, base.object, d.instructions)
				if err != nil {
					return err
				}
				results = append(results, unpacked{r, d.position})
				u.waiting--
			}
		}
		bases = results
	}
	return nil
}
