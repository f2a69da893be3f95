package transcribe

import (
	"bytes"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"
)

// form returns the request's body and its content type. Writes to a buffer cannot fail.
func (c *Client) form(sound []byte, f format) (body []byte, contentType string) {
	b := bytes.NewBuffer(make([]byte, 0, len(sound)+1024))
	w := multipart.NewWriter(b)
	_ = w.WriteField("model", c.config.Model)
	_ = w.WriteField("response_format", "json")
	if c.config.Language != "" {
		_ = w.WriteField("language", c.config.Language)
	}
	// The sender's own file name stays here: it is their text, and no use to the server.
	file, _ := w.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", "voice"+f.extension)},
		"Content-Type":        {f.mime},
	})
	_, _ = file.Write(sound)
	_ = w.Close()
	return b.Bytes(), w.FormDataContentType()
}

// A format is a kind of audio file. Servers tell it by the extension.
type format struct {
	extension, mime string
	// magic is what the file holds at offset.
	magic  string
	offset int
}

// formats starts with what both platforms record.
var formats = []format{
	{".ogg", "audio/ogg", "OggS", 0},
	{".mp3", "audio/mpeg", "ID3", 0},
	{".m4a", "audio/mp4", "ftyp", 4},
	{".wav", "audio/wav", "WAVE", 8},
	{".flac", "audio/flac", "fLaC", 0},
	{".webm", "audio/webm", "\x1a\x45\xdf\xa3", 0},
}

// formatOf trusts the content before the name and type, which the sender chose.
func formatOf(sound []byte, name, mime string) format {
	i := slices.IndexFunc(formats, func(f format) bool {
		return bytes.HasPrefix(sound[min(f.offset, len(sound)):], []byte(f.magic))
	})
	if i < 0 {
		i = slices.IndexFunc(formats, func(f format) bool {
			return strings.HasPrefix(mime, f.mime) || strings.EqualFold(path.Ext(name), f.extension)
		})
	}
	return formats[max(i, 0)]
}
