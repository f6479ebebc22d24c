package mcpclient

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/net/http/httpguts"
)

// samples returns texts made of the characters that mean something to the code under test.
func samples(alphabet string, maxLength int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune(alphabet)
	texts := make([]string, 500)
	for i := range texts {
		for range 1 + random.IntN(maxLength) {
			texts[i] += string(letters[random.IntN(len(letters))])
		}
	}
	return texts
}

func TestEventsSurviveAnyFraming(t *testing.T) {
	var want []string
	var stream bytes.Buffer
	for i, text := range samples("ab: \né{", 30) {
		text = "{" + text + "}"
		want = append(want, text)
		end := []string{"\n", "\r\n"}[i%2]
		fmt.Fprint(&stream, ": a comment", end, "id:", i, end)
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprint(&stream, "data: ", line, end)
		}
		stream.WriteString(end)
	}
	var events eventStream
	events.attach(iotest.OneByteReader(&stream))
	var got []string
	for {
		_, data, err := events.next()
		if errors.Is(err, io.EOF) {
			break
		}
		got = append(got, string(data))
	}
	if !slices.Equal(got, want) || events.lastID != "499" {
		t.Errorf("read %d of %d events as written, up to id %s", len(got), len(want), events.lastID)
	}
}

func TestAnyArgumentFitsInAHeader(t *testing.T) {
	for _, text := range append(samples("a \t\r\n\x00é=?", 12), "=?base64?YQ==?=") {
		value := headerValue(text)
		decoded := []byte(value)
		if encoded, wrapped := strings.CutPrefix(value, "=?base64?"); wrapped {
			decoded, _ = base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
		}
		if !httpguts.ValidHeaderFieldValue(value) || value != strings.TrimSpace(value) || string(decoded) != text {
			t.Fatalf("%q became %q", text, value)
		}
	}
}

func TestNoFormOfASecretIsLogged(t *testing.T) {
	for _, text := range samples(`XYZ/+& "\é`, 20) {
		secret := "XY" + text + "YZ"
		var logged string
		o := newOutput(Spec{Secrets: []string{secret}, Log: func(line string) { logged += line }})
		o.stderr(fmt.Sprintf("%s %q %s", secret, secret, url.QueryEscape(secret)))
		o.stderr(strings.Repeat(".", maxLogLine-3) + secret)
		if strings.ContainsAny(logged, "XYZ") {
			t.Fatalf("%q shows in %q", secret, strings.ReplaceAll(logged, ".", ""))
		}
	}
}
