package openapi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// answer is as much of a response's body as is passed on.
type answer struct {
	data        []byte
	contentType string
	cut         bool
	err         error // why it ended early
}

func readAnswer(ctx context.Context, resp *http.Response) answer {
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes+1))
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return answer{
		data:        data[:min(len(data), maxAnswerBytes)],
		contentType: resp.Header.Get("Content-Type"),
		cut:         len(data) > maxAnswerBytes,
		err:         err,
	}
}

func (a answer) mediaType() string {
	mediaType, _, _ := mime.ParseMediaType(a.contentType)
	return cmp.Or(mediaType, "no stated type")
}

// isImage reports whether the answer is a whole picture of a kind that models take.
func (a answer) isImage() bool {
	switch a.mediaType() {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return !a.cut
	}
	return false
}

func (a answer) text() string {
	text := strings.ToValidUTF8(string(textfile.Decode(a.data)), string(utf8.RuneError))
	if strings.ContainsRune(text, 0) {
		text = fmt.Sprintf("[%d bytes of binary data (%s), which cannot be shown]", len(a.data), a.mediaType())
	}
	switch {
	case a.cut:
		text += fmt.Sprintf("\n[The answer was cut at %d MiB. Ask for less.]", maxAnswerBytes>>20)
	case a.err != nil:
		text += fmt.Sprintf("\n[The answer was cut short: %v.]", a.err)
	}
	return text
}
