package openai

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"gatebot/router"
)

// imageTypes is what vision APIs take. Any other would fail the whole request.
var imageTypes = []string{"image/jpeg", "image/png", "image/webp", "image/gif"}

// images returns the turn's pictures in the order that the text names them.
func images(t router.Turn) []part {
	var media []router.Media
	if t.ThreadStart != nil {
		media = slices.Clone(t.ThreadStart.Media)
	}
	for _, m := range slices.Concat(t.Seen, t.Unseen, t.Messages) {
		if m.ReplyTo != nil {
			media = append(media, m.ReplyTo.Media...)
		}
		media = append(media, m.Media...)
	}
	var parts []part
	for _, m := range media {
		if kind := imageType(m); slices.Contains(imageTypes, kind) {
			url := "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(m.Data)
			parts = append(parts, part{Type: "image_url", Image: &image{url}})
		}
	}
	return parts
}

// imageType trusts a picture's bytes over the type that its sender gave it.
func imageType(m router.Media) string {
	switch found := http.DetectContentType(m.Data); {
	case m.Data == nil || m.Kind != "photo" && m.Kind != "file":
		return ""
	case strings.HasPrefix(found, "image/"):
		return found
	case len(m.Data) >= 8 && string(m.Data[4:8]) == "ftyp": // HEIC or AVIF
		return ""
	case m.Kind == "photo":
		return cmp.Or(m.MIME, "image/jpeg")
	}
	return m.MIME
}
