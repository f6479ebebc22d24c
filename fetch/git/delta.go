package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// patcher applies deltas from disk to disk. go-git's PatchDelta needs the base
// and the result in memory, which a large file in two versions cannot afford.
type patcher struct {
	instructions *bufio.Reader
	buf          []byte
	small        []byte // holds a base up to smallBase, to spare a read for each instruction
}

const smallBase = 256 << 10

func newPatcher() *patcher {
	return &patcher{instructions: bufio.NewReader(nil), buf: make([]byte, 32<<10)}
}

func (p *patcher) apply(ctx context.Context, to *segmentWriter, base, instructions object) (record, error) {
	p.instructions.Reset(instructions.section())
	baseSize, size, err := readDeltaSizes(p.instructions)
	if err != nil || baseSize != base.size {
		return record{}, packfile.ErrInvalidDelta
	}
	var from io.ReaderAt = base.section()
	if base.size <= smallBase {
		p.small = slices.Grow(p.small[:0], int(base.size))[:base.size]
		if _, err := io.ReadFull(base.section(), p.small); err != nil {
			return record{}, err
		}
		from = bytes.NewReader(p.small)
	}
	return to.add(base.kind, size, func(w io.Writer) error {
		for left := size; left > 0; {
			piece, length, err := p.nextPiece(from)
			if err != nil || length > left {
				return packfile.ErrInvalidDelta
			}
			n, err := io.CopyBuffer(w, piece, p.buf)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			if n != length {
				return packfile.ErrInvalidDelta
			}
			left -= length
		}
		return nil
	})
}

// nextPiece reads one instruction, which either copies from the base or inserts what follows it.
func (p *patcher) nextPiece(base io.ReaderAt) (io.Reader, int64, error) {
	op, err := p.instructions.ReadByte()
	if err != nil || op == 0 {
		return nil, 0, packfile.ErrDeltaCmd
	}
	if op&0x80 == 0 {
		return io.LimitReader(p.instructions, int64(op)), int64(op), nil
	}
	// The low bits say which of four offset bytes and three length bytes follow.
	var operands int64
	for i := range 7 {
		if op&(1<<i) != 0 {
			b, err := p.instructions.ReadByte()
			if err != nil {
				return nil, 0, err
			}
			operands |= int64(b) << (8 * i)
		}
	}
	offset := operands & 0xffffffff
	length := operands >> 32
	if length == 0 {
		length = 0x10000
	}
	return io.NewSectionReader(base, offset, length), length, nil
}

func readDeltaSizes(r io.ByteReader) (base, result int64, err error) {
	baseSize, baseErr := binary.ReadUvarint(r)
	resultSize, resultErr := binary.ReadUvarint(r)
	if baseErr != nil || resultErr != nil {
		return 0, 0, packfile.ErrInvalidDelta
	}
	return int64(baseSize), int64(resultSize), nil
}

// deltaHead keeps the start of what is written to it, where a delta states its sizes.
type deltaHead struct{ bytes.Buffer }

func (h *deltaHead) Write(p []byte) (int, error) {
	h.Buffer.Write(p[:min(len(p), 2*binary.MaxVarintLen64-h.Len())])
	return len(p), nil
}
