package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// advertisement is what a server says of itself.
type advertisement struct {
	v2           bool
	assumed      bool     // the server has not been asked yet
	capabilities []string // in v2, the features of the fetch command
	refs         refs     // v0 alone sends them unasked
}

// modernServer is what every large forge would advertise.
func modernServer() *advertisement {
	return &advertisement{v2: true, assumed: true, capabilities: []string{"shallow", "filter"}}
}

func readAdvertisement(packets *packetReader) (*advertisement, error) {
	lines, err := packets.lines()
	if err == nil && len(lines) > 0 && strings.HasPrefix(lines[0], "# service=") {
		lines = lines[1:]
		if len(lines) == 0 {
			lines, err = packets.lines()
		}
	}
	if err != nil {
		return nil, err
	}
	if len(lines) > 0 && lines[0] == "version 1" {
		lines = lines[1:]
	}
	a := &advertisement{v2: len(lines) > 0 && lines[0] == "version 2"}
	offers := lines
	if a.v2 {
		for _, line := range lines {
			if features, ok := strings.CutPrefix(line, "fetch="); ok {
				a.capabilities = strings.Fields(features)
			}
		}
	} else if len(lines) > 0 {
		first, capabilities, _ := strings.Cut(lines[0], "\x00")
		lines[0] = first
		a.capabilities = strings.Fields(capabilities)
		a.refs = parseRefs(lines)
		offers = a.capabilities
	}
	if slices.Contains(offers, "object-format=sha256") {
		return nil, errSHA256
	}
	return a, nil
}

func (a *advertisement) has(c capability.Capability) bool {
	return slices.Contains(a.capabilities, string(c))
}

// sendsBlobs reports whether content that is filtered out now can be asked for later.
func (a *advertisement) sendsBlobs() bool {
	return a.has(capability.Filter) && (a.v2 || a.has(capability.AllowReachableSHA1InWant))
}

// provesAbsent reports whether a refused commit is really not there, so that no search would find it.
// Protocol v2 does not advertise wants by hash: git itself allows them all, but JGit may not.
func (a *advertisement) provesAbsent(refused error) bool {
	return a.has(capability.AllowReachableSHA1InWant) || (a.v2 && strings.Contains(refused.Error(), "not our ref"))
}

// packRequest asks for objects. It names nothing that we have, so there is no negotiation.
type packRequest struct {
	wants     []plumbing.Hash
	depth     int // commits of history; 0 is all
	listsOnly bool
	blobs     bool          // wants are files, not commits
	history   bool          // too large a request for a server that would send the content too
	mustHold  plumbing.Hash // if set, a pack without this object is of no use
}

func (a *advertisement) encode(r packRequest) ([]byte, error) {
	if r.history && (!a.has(capability.Shallow) || !a.sendsBlobs()) {
		return nil, errNoHistory
	}
	if !a.has(capability.Shallow) {
		r.depth = 0
	}
	r.listsOnly = r.listsOnly && a.sendsBlobs()
	if !a.v2 {
		return a.encodeV0(r)
	}
	arguments := []string{"thin-pack", "no-progress", "ofs-delta"}
	for _, id := range r.wants {
		arguments = append(arguments, "want "+id.String())
	}
	if r.depth > 0 {
		arguments = append(arguments, fmt.Sprint("deepen ", r.depth))
	}
	if r.listsOnly {
		arguments = append(arguments, "filter "+string(packp.FilterBlobNone()))
	}
	return commandV2("fetch", append(arguments, "done")), nil
}

func (a *advertisement) encodeV0(r packRequest) ([]byte, error) {
	request := packp.NewUploadRequest()
	request.Wants = r.wants
	request.Depth = packp.DepthCommits(r.depth)
	// Azure DevOps turns away a client without multi_ack_detailed, and Dulwich one without thin-pack.
	// No pack is thin, since the request names nothing that we have.
	use := []capability.Capability{
		capability.MultiACKDetailed, capability.ThinPack, capability.Sideband64k,
		capability.OFSDelta, capability.NoProgress, capability.Shallow,
	}
	if r.listsOnly {
		request.Filter = packp.FilterBlobNone()
		use = append(use, capability.Filter)
	}
	for _, c := range use {
		if a.has(c) {
			if err := request.Capabilities.Set(c); err != nil {
				return nil, err
			}
		}
	}
	var buf bytes.Buffer
	err := request.Encode(&buf)
	return appendPacket(buf.Bytes(), "done"), err
}

// readPack finds the pack in the answer to a packRequest, and hands it to read.
func (a *advertisement) readPack(packets *packetReader, read func(io.Reader) error) error {
	last := "NAK"
	if a.v2 {
		last = "packfile"
	}
	for {
		line, err := packets.next()
		if errors.Is(err, io.EOF) && a.v2 {
			return &refusal{reason: "the server sent no pack"}
		}
		if err != nil && !errors.Is(err, io.EOF) { // In v0 a flush ends the list of shallow commits.
			return err
		}
		if string(bytes.TrimSpace(line)) == last {
			break
		}
	}
	if !a.v2 && !a.has(capability.Sideband64k) {
		return read(packets.r)
	}
	pack := &sidebandReader{packets: packets}
	if err := read(pack); err != nil {
		// The unpacker hides the cause of a failed read behind its own words.
		if pack.err != nil && !errors.Is(pack.err, io.EOF) {
			return pack.err
		}
		return err
	}
	_, err := io.Copy(io.Discard, pack)
	return err
}
