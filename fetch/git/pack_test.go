package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

var deflater = zlib.NewWriter(nil)

// packEntry encodes one object. size is what its header claims, and base is a delta's.
func packEntry(kind plumbing.ObjectType, size int, base, content []byte) []byte {
	entry := bytes.NewBuffer([]byte{byte(kind)<<4 | byte(size&15)})
	if size > 15 {
		entry.Bytes()[0] |= 0x80
		entry.Write(binary.AppendUvarint(nil, uint64(size>>4)))
	}
	entry.Write(base)
	deflater.Reset(entry)
	_, _ = deflater.Write(content)
	_ = deflater.Close()
	return entry.Bytes()
}

func blobID(content string) plumbing.Hash {
	return plumbing.ComputeHash(plumbing.BlobObject, []byte(content))
}

func blobEntry(content string) []byte {
	return packEntry(plumbing.BlobObject, len(content), nil, []byte(content))
}

func deltaEntry(base string, instructions []byte) []byte {
	id := blobID(base)
	return packEntry(plumbing.REFDeltaObject, len(instructions), id[:], instructions)
}

func diffEntry(base, result string) []byte {
	return deltaEntry(base, packfile.DiffDelta([]byte(base), []byte(result)))
}

func packOf(entries ...[]byte) []byte {
	return sealed(append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(entries))), slices.Concat(entries...)...))
}

func sealed(pack []byte) []byte {
	sum := sha1.Sum(pack)
	return append(slices.Clip(pack), sum[:]...)
}

// unpackInto returns the content of each object of a pack by hash.
func unpackInto(tb testing.TB, dir string, pack []byte) (map[plumbing.Hash]string, error) {
	tb.Helper()
	w, err := createSegment(dir)
	must(tb, err)
	defer w.discard()
	if err := unpack(tb.Context(), bytes.NewReader(pack), w, func(int, int) {}); err != nil {
		return nil, err
	}
	must(tb, w.flush())
	found := map[plumbing.Hash]string{}
	for _, r := range w.records {
		data, err := r.read()
		must(tb, err)
		if plumbing.ComputeHash(r.kind, data) != r.id {
			tb.Fatalf("%q is stored as %s", data, r.id)
		}
		found[r.id] = string(data)
	}
	return found, nil
}

func TestDeltasResolveInAnyOrder(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		versions := []string{noise(1, rapid.SampledFrom([]int{1, 100, 70_000}).Draw(r, "size"))}
		entries := [][]byte{blobEntry(versions[0])}
		for range rapid.IntRange(1, 4).Draw(r, "deltas") {
			base := versions[rapid.IntRange(0, len(versions)-1).Draw(r, "base")]
			cut := rapid.IntRange(0, len(base)).Draw(r, "cut")
			result := base[cut:] + rapid.String().Draw(r, "insert") + base[:cut]
			versions = append(versions, result)
			entries = append(entries, diffEntry(base, result))
		}
		found, err := unpackInto(t, dir, packOf(rapid.Permutation(entries).Draw(r, "order")...))
		for i, want := range versions {
			if found[blobID(want)] != want {
				r.Fatalf("version %d is wrong (%v)", i, err)
			}
		}
	})
}

func TestLargeFilesAsGitDeltasThem(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	first := noise(1, 1<<20)
	second := first[600_000:] + "changed" + first[:500_000]
	repo.Commit(files{"first": first, "second": second})
	repo.Git("repack", "-adfq")
	tree := openWhole(t, newClient(t), "acme/tools")
	wantContent(t, tree, "first", first)
	wantContent(t, tree, "second", second)
	if server.Bytes() > 1_200_000 {
		t.Errorf("%d bytes came, so no delta was tested", server.Bytes())
	}
}

func TestBadPacksAreRefusedByName(t *testing.T) {
	sizes := func(base, result uint64) []byte { return binary.AppendUvarint(binary.AppendUvarint(nil, base), result) }
	chain := [][]byte{blobEntry("0")}
	for i := range maxDeltaDepth + 1 {
		chain = append(chain, diffEntry(fmt.Sprint(i), fmt.Sprint(i+1)))
	}
	for name, tc := range map[string]struct {
		pack []byte
		says string
	}{
		"huge object":       {packOf(packEntry(plumbing.BlobObject, 1<<30+1, nil, nil)), "limit of 1 GiB"},
		"delta bomb":        {packOf(blobEntry("a"), deltaEntry("a", sizes(1, 1<<40))), "limit of 1 GiB"},
		"many small bombs":  {packOf(slices.Repeat([][]byte{deltaEntry("a", sizes(1, 1<<24))}, 100)...), "limit of 1 GiB"},
		"long chain":        {packOf(chain...), "limit of 4095"},
		"many objects":      {[]byte("PACK\x00\x00\x00\x02\xff\xff\xff\xff"), "limit of 1000000"},
		"longer than said":  {packOf(packEntry(plumbing.BlobObject, 1, nil, []byte("ab"))), "exceeds"},
		"shorter than said": {packOf(packEntry(plumbing.BlobObject, 3, nil, []byte("ab"))), "in place of 3"},
		"no base":           {packOf(diffEntry("a", "b")), "base is missing"},
		"copy past base":    {packOf(blobEntry("a"), deltaEntry("a", append(sizes(1, 2), 0x90, 2))), "invalid delta"},
		"wrong checksum":    {append(packOf()[:12], make([]byte, 20)...), "checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := unpackInto(t, t.TempDir(), tc.pack)
			wantError(t, err, nil, tc.says)
		})
	}
}

func TestDownloadStopsAtItsLimit(t *testing.T) {
	w := transfer.NewWatch(t.Context(), time.Minute)
	endless := transfer.ReaderFunc(func(p []byte) (int, error) { return len(p), nil })
	n, err := io.Copy(io.Discard, w.Reader(endless))
	wantError(t, w.End(err), transfer.ErrLimit, "1 GiB")
	if n > transfer.MaxDownload {
		t.Errorf("read %d bytes", n)
	}
}

// The fuzzer's pack is sealed with a right checksum, and its delta is compressed for it, or it would get no further.
func FuzzPack(f *testing.F) {
	base := strings.Repeat("some text ", 10)
	pack := packOf(diffEntry(base, base+"more"), blobEntry(base))
	f.Add(pack[:len(pack)-20], packfile.DiffDelta([]byte(base), []byte("x"+base)))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, pack, instructions []byte) {
		_, _ = unpackInto(t, dir, sealed(pack))
		found, err := unpackInto(t, dir, packOf(blobEntry(base), deltaEntry(base, instructions)))
		if want, wantErr := packfile.PatchDelta([]byte(base), instructions); err == nil && wantErr == nil && found[blobID(string(want))] != string(want) {
			t.Errorf("go-git makes %q of the delta, and we make %q", want, found)
		}
	})
}

func FuzzPackets(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add([]byte("001e# service=git-upload-pack\n0000000eversion 2\n0019fetch=shallow filter\n0000"))
	f.Add(append(appendPacket(appendPacket(nil, id+" refs/tags/v1\x00side-band-64k"), id+" refs/tags/v1^{}"), "0000"...))
	f.Add([]byte("0011shallow-info\n0001000dpackfile\n0006\x02x0009\x01PACK0006\x03!0000"))
	f.Add([]byte("00000008NAK\n000aERR no"))
	f.Fuzz(func(t *testing.T, answer []byte) {
		server, err := readAdvertisement(newPacketReader(bytes.NewReader(answer)))
		if errors.Is(err, io.EOF) || (server == nil) == (err == nil) {
			t.Errorf("got %v and %v", server, err)
		}
		for _, server := range []*advertisement{modernServer(), {}, {capabilities: []string{"side-band-64k"}}} {
			_ = server.readPack(newPacketReader(bytes.NewReader(answer)), func(pack io.Reader) error {
				n, err := io.Copy(io.Discard, pack)
				if n > int64(len(answer)) {
					t.Errorf("%d bytes came out of %d", n, len(answer))
				}
				return err
			})
		}
	})
}

func FuzzTreeObject(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("x", 20) + "40000 b\x00" + strings.Repeat("y", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := parseTree(data)
		for _, e := range entries {
			if !filepath.IsLocal(e.name) || filepath.Base(e.name) != e.name || e.name == ".git" {
				t.Errorf("accepted the name %q", e.name)
			}
		}
	})
}
