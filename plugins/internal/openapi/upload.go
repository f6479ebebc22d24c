package openapi

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/portable"
)

const fileHint = "A file's content, not its path: plain text, or data:TYPE;name=FILENAME;base64,DATA"

// isFile reports whether a schema describes a file, or a list of files, in either version's way.
func isFile(s *portable.Schema) bool {
	if s == nil {
		return false
	}
	rawContent := s.ContentMediaType != "" && s.ContentEncoding == "" && s.ContentMediaType != mediaJSON
	return s.Format == "binary" || rawContent || isFile(s.Items) || slices.ContainsFunc(s.AnyOf, isFile)
}

// describeFile tells a model how to give a file.
func describeFile(s *portable.Schema) {
	s.Description = strings.TrimSpace(s.Description + "\n" + fileHint)
}

// upload is a file to send. It comes whole from an argument: a model can have no local file read.
type upload struct {
	name, mediaType string // either may be empty
	content         []byte
}

// readUpload takes text as it is, and decodes a data URL in Base64.
func readUpload(argument string) (upload, error) {
	header, encoded, isBase64 := strings.Cut(argument, ";base64,")
	header, isDataURL := strings.CutPrefix(header, "data:")
	if !isDataURL || !isBase64 || strings.ContainsAny(header, "\r\n") {
		return upload{content: []byte(argument)}, nil
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return upload{}, errors.New("invalid arguments: a file's data URL does not hold valid Base64")
	}
	file := upload{content: content}
	header, file.name, _ = strings.Cut(header, ";name=")
	file.mediaType, _, _ = mime.ParseMediaType(header) // one that cannot be read is left out
	return file, nil
}

func writeFilePart(form *multipart.Writer, field, argument string) error {
	file, err := readUpload(argument)
	if err != nil {
		return err
	}
	header := textproto.MIMEHeader{}
	header.Set("Content-Disposition", multipart.FileContentDisposition(field, path.Base(cmp.Or(file.name, field))))
	header.Set("Content-Type", cmp.Or(file.mediaType, mediaBinary))
	part, err := form.CreatePart(header)
	if err != nil {
		return fmt.Errorf("cannot write the file %s: %w", field, err)
	}
	_, err = part.Write(file.content)
	return err
}

// encodeFile writes a body that is one file. The file's own type comes before the document's, which may offer several.
func (b body) encodeFile(argument string) ([]byte, string, error) {
	file, err := readUpload(argument)
	mediaType := b.MediaType
	if mediaType != mediaBinary {
		mediaType = cmp.Or(file.mediaType, mediaType)
	}
	if strings.Contains(mediaType, "*") {
		mediaType = mediaBinary
	}
	return file.content, mediaType, err
}
