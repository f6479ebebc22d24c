package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

var errTooManyRefs = transfer.Errorf(transfer.ErrLimit, "the list of refs is larger than the limit of %d MiB", maxRefList>>20)

// serverError is the fault that a server reports in an ERR packet, or on the error band.
func serverError(text []byte) error {
	said := transfer.Excerpt(string(text))
	if saysThrottled(said) {
		return &throttleError{said}
	}
	return &refusal{reason: fmt.Sprintf("the server refused: %q", said)}
}

// packetReader reads git's pkt-line framing. go-git's scanner rejects protocol v2's delimiter.
type packetReader struct {
	r       *bufio.Reader
	started bool // part of this answer has come
	ended   bool // the stream, or the helper, ended before it did
	skipEnd bool // the last answer's end packet may still be unread
}

// responseEnd is the length of the packet with which git's HTTP helper, since 2.28, follows each answer.
const responseEnd = 2

// nextAnswer prepares for an answer on a stream that stays open.
func (p *packetReader) nextAnswer(followsAnother bool) {
	p.started = false
	p.skipEnd = followsAnother
}

func newPacketReader(r io.Reader) *packetReader {
	return &packetReader{r: bufio.NewReaderSize(r, pktline.OversizePayloadMax+4)}
}

// next returns a payload that is valid until the next call, and io.EOF at a flush packet.
// A delimiter is an empty payload.
func (p *packetReader) next() ([]byte, error) {
	head, err := p.r.Peek(4)
	if errors.Is(err, io.EOF) && !p.started {
		p.ended = true
		return nil, &refusal{reason: "the server gave no answer"}
	}
	if err != nil {
		return nil, cutShort(err)
	}
	var size [2]byte
	_, err = hex.Decode(size[:], head)
	length := int(size[0])<<8 | int(size[1])
	if err != nil || length == 3 || length > p.r.Size() {
		return nil, &refusal{reason: fmt.Sprintf("the answer is not git's: it has %q where a length belongs", head)}
	}
	packet, err := p.r.Peek(max(length, 4))
	if err != nil {
		return nil, cutShort(err)
	}
	_, _ = p.r.Discard(len(packet))
	skip := p.skipEnd && length == responseEnd
	p.skipEnd = false
	if skip {
		return p.next()
	}
	p.started = true
	if length == responseEnd {
		p.ended = true
		return nil, &refusal{reason: "the server's answer ended early"}
	}
	if length == 0 {
		return nil, io.EOF
	}
	if reason, ok := bytes.CutPrefix(packet[4:], []byte("ERR ")); ok {
		return nil, serverError(reason)
	}
	return packet[4:], nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// lines returns the text packets up to the next flush.
func (p *packetReader) lines() ([]string, error) {
	var lines []string
	for size := 0; size <= maxRefList; {
		payload, err := p.next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
		size += len(payload) + 32
		lines = append(lines, strings.TrimSuffix(string(payload), "\n"))
	}
	return nil, errTooManyRefs
}

// sidebandReader yields the pack among a response's channels, and ends at the flush.
type sidebandReader struct {
	packets *packetReader
	data    []byte
	err     error // sticky: reading past the flush would block on a pipe
}

const (
	bandPack     = 1
	bandProgress = 2
)

func (s *sidebandReader) Read(p []byte) (int, error) {
	for len(s.data) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		var payload []byte
		payload, s.err = s.packets.next()
		switch {
		case len(payload) == 0, payload[0] == bandProgress:
		case payload[0] == bandPack:
			s.data = payload[1:]
		default:
			s.err = serverError(payload[1:])
		}
	}
	n := copy(p, s.data)
	s.data = s.data[n:]
	return n, nil
}

// commandV2 encodes one request of protocol v2.
func commandV2(command string, arguments []string) []byte {
	request := appendPacket(nil, "command="+command)
	request = append(request, "0001"...)
	for _, argument := range arguments {
		request = appendPacket(request, argument)
	}
	return append(request, pktline.FlushPkt...)
}

func appendPacket(to []byte, line string) []byte {
	return fmt.Appendf(to, "%04x%s\n", len(line)+5, line)
}
