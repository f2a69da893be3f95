package channels

import "testing"

func TestFilesThatAreImagesOrText(t *testing.T) {
	for _, tt := range []struct {
		media       Media
		image, text bool
	}{
		{Media{Kind: Photo}, true, false},
		{Media{Kind: File, MIME: "image/png"}, true, false},
		{Media{Kind: File, MIME: "application/octet-stream", Name: "Screenshot.PNG"}, true, false},
		{Media{Kind: Sticker, MIME: "image/webp"}, false, false},
		{Media{Kind: Photo, MIME: "image/heic"}, false, false},
		{Media{Kind: File, MIME: "image/svg+xml", Name: "logo.svg"}, false, false},
		{Media{Kind: File, MIME: "text/plain; charset=utf-8", Size: MaxTextFile}, false, true},
		{Media{Kind: File, MIME: "text/plain", Size: MaxTextFile + 1}, false, false},
		{Media{Kind: File, MIME: "application/json"}, false, true},
		{Media{Kind: File, MIME: "application/octet-stream", Name: "Crash.LOG"}, false, true},
		{Media{Kind: File, MIME: "application/pdf", Name: "bill.pdf"}, false, false},
	} {
		if m := tt.media; m.IsImage() != tt.image || m.IsText() != tt.text {
			t.Errorf("%+v: image %v, text %v", m, m.IsImage(), m.IsText())
		}
	}
}
