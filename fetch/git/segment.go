package git

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/safefile"

	"github.com/go-git/go-git/v5/plumbing"
)

// A segment is one file of the cache, which never changes once it has its name:
//
//	content of each object, uncompressed, so that any part of it is one read away
//	a record for each object
//	the number of records, their checksum, segmentMagic
//
// Segments are not synced. What a power cut damages fails its checksum and is fetched again.
const (
	segmentMagic = "plugobj1"
	recordSize   = len(plumbing.ZeroHash) + 1 + 8 + 8 + 4
	trailerSize  = 4 + 4 + len(segmentMagic)
)

var errDamaged = errors.New("damaged cache file")

// object is where a git object's content lies.
type object struct {
	segment      *segment
	offset, size int64
	checksum     uint32
	kind         plumbing.ObjectType
}

type record struct {
	id plumbing.Hash
	object
}

type segment struct {
	path string
	file *os.File
	size int64 // once it has its name
}

// openSegment returns the objects in the file at path. They stay readable if it is removed.
func openSegment(path string) (*segment, []record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	s := &segment{path: path, file: file}
	records, err := s.readRecords()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return s, records, nil
}

func (s *segment) readRecords() ([]record, error) {
	info, err := s.file.Stat()
	if err != nil {
		return nil, err
	}
	s.size = info.Size()
	var trailer [trailerSize]byte
	end := info.Size() - int64(trailerSize)
	if _, err := s.file.ReadAt(trailer[:], end); err != nil || string(trailer[8:]) != segmentMagic {
		return nil, s.damaged()
	}
	length := int64(binary.BigEndian.Uint32(trailer[:])) * int64(recordSize)
	if length > end {
		return nil, s.damaged()
	}
	index := make([]byte, length)
	if _, err := s.file.ReadAt(index, end-length); err != nil || crc32.ChecksumIEEE(index) != binary.BigEndian.Uint32(trailer[4:]) {
		return nil, s.damaged()
	}
	records := make([]record, 0, len(index)/recordSize)
	for ; len(index) > 0; index = index[recordSize:] {
		records = append(records, record{plumbing.Hash(index), object{
			segment:  s,
			kind:     plumbing.ObjectType(index[20]),
			offset:   int64(binary.BigEndian.Uint64(index[21:])),
			size:     int64(binary.BigEndian.Uint64(index[29:])),
			checksum: binary.BigEndian.Uint32(index[37:]),
		}})
	}
	return records, nil
}

// damaged removes the segment, so that the next attempt fetches its objects again.
func (s *segment) damaged() error {
	_ = os.Remove(s.path)
	return transfer.Errorf(errDamaged, "the cache file %s was damaged and has been removed; try again", s.path)
}

// read returns the whole of a small object.
func (o object) read() ([]byte, error) {
	data := make([]byte, o.size)
	if _, err := o.section().ReadAt(data, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if crc32.ChecksumIEEE(data) != o.checksum {
		return nil, o.segment.damaged()
	}
	return data, nil
}

func (o object) section() *io.SectionReader {
	return io.NewSectionReader(o.segment.file, o.offset, o.size)
}

// objectReader streams an object, and holds back its last bytes if the checksum is wrong.
type objectReader struct {
	object
	content *io.SectionReader
	left    int64
	sum     uint32
}

func (o object) reader() *objectReader {
	return &objectReader{object: o, content: o.section(), left: o.size}
}

func (r *objectReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	r.sum = crc32.Update(r.sum, crc32.IEEETable, p[:n])
	r.left -= int64(n)
	if (r.left == 0 || errors.Is(err, io.EOF)) && r.sum != r.checksum {
		return 0, r.segment.damaged()
	}
	return n, err
}

// segmentWriter builds a segment under a temporary name.
type segmentWriter struct {
	segment *segment
	buf     *bufio.Writer
	size    int64
	sum     uint32
	records []record
}

const tempPrefix = "tmp-"

func createSegment(dir string) (*segmentWriter, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, cacheError(err)
	}
	file, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return nil, cacheError(err)
	}
	// The lock tells Prune that the writer lives. It ends with the process.
	tryLock(file, safefile.Shared)
	return &segmentWriter{segment: &segment{path: file.Name(), file: file}, buf: bufio.NewWriterSize(file, 64<<10)}, nil
}

func (w *segmentWriter) Write(p []byte) (int, error) {
	n, err := w.buf.Write(p)
	w.size += int64(n)
	w.sum = crc32.Update(w.sum, crc32.IEEETable, p[:n])
	return n, cacheError(err)
}

func (w *segmentWriter) flush() error { return cacheError(w.buf.Flush()) }

// append stores what write produces, but does not list it.
func (w *segmentWriter) append(kind plumbing.ObjectType, write func(io.Writer) error) (object, error) {
	start := w.size
	w.sum = 0
	err := write(w)
	return object{w.segment, start, w.size - start, w.sum, kind}, err
}

// add stores an object under the hash of what write produces, so nothing can lie about its name.
func (w *segmentWriter) add(kind plumbing.ObjectType, size int64, write func(io.Writer) error) (record, error) {
	hasher := plumbing.NewHasher(kind, size)
	o, err := w.append(kind, func(to io.Writer) error { return write(io.MultiWriter(to, hasher)) })
	if err != nil {
		return record{}, err
	}
	if o.size != size {
		return record{}, fmt.Errorf("an object has %d bytes in place of %d", o.size, size)
	}
	r := record{hasher.Sum(), o}
	w.records = append(w.records, r)
	return r, nil
}

func (w *segmentWriter) holds(id plumbing.Hash) bool {
	return slices.ContainsFunc(w.records, func(r record) bool { return r.id == id })
}

// copy stores an object of another segment.
func (w *segmentWriter) copy(r record) error {
	o, err := w.append(r.kind, func(to io.Writer) error {
		_, err := copyPooled(to, r.reader())
		return err
	})
	w.records = append(w.records, record{r.id, o})
	return err
}

// publish finishes the segment and gives it its name. The file stays open for reading.
func (w *segmentWriter) publish(name string) error {
	tail := make([]byte, 0, len(w.records)*recordSize+trailerSize)
	for _, r := range w.records {
		tail = append(append(tail, r.id[:]...), byte(r.kind))
		tail = binary.BigEndian.AppendUint64(tail, uint64(r.offset))
		tail = binary.BigEndian.AppendUint64(tail, uint64(r.size))
		tail = binary.BigEndian.AppendUint32(tail, r.checksum)
	}
	sum := crc32.ChecksumIEEE(tail)
	tail = binary.BigEndian.AppendUint32(tail, uint32(len(w.records)))
	tail = append(binary.BigEndian.AppendUint32(tail, sum), segmentMagic...)
	if _, err := w.Write(tail); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	path := filepath.Join(filepath.Dir(w.segment.path), name)
	if err := os.Rename(w.segment.path, path); err != nil {
		return cacheError(err)
	}
	w.segment.path = path
	w.segment.size = w.size
	return nil
}

func (w *segmentWriter) discard() {
	_ = os.Remove(w.segment.path)
	_ = w.segment.file.Close()
}

var errCache = errors.New("cannot write to the cache")

func cacheError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w: %w; free some disk space and try again", errCache, err)
	default:
		return fmt.Errorf("%w: %w", errCache, err)
	}
}

// tryLock reports false only if another holder is in the way. A file system without locks has none.
func tryLock(file *os.File, mode safefile.Mode) bool {
	_, err := safefile.LockFile(file, mode|safefile.NoWait)
	return !errors.Is(err, safefile.ErrLocked)
}
