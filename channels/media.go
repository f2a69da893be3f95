package channels

import "regexp"

// Media is an attachment.
type Media struct {
	Kind MediaKind `json:"kind"`
	// Ref is what Channel.Open needs to fetch it. It holds no token.
	Ref  string `json:"ref,omitempty"`
	Name string `json:"name,omitempty"`
	MIME string `json:"mime,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Emoji is what a sticker stands for.
	Emoji string `json:"emoji,omitempty"`
}

var imageName = regexp.MustCompile(`(?i)\.(jpe?g|png|webp)$`)

// IsImage reports whether m is a still picture of a type that vision models
// take, whether it was sent as a photo or as a file.
func (m Media) IsImage() bool {
	switch m.MIME {
	case "image/jpeg", "image/png", "image/webp":
		return m.Kind == Photo || m.Kind == File
	case "", "application/octet-stream", "image/jpg":
		return m.Kind == Photo || m.Kind == File && imageName.MatchString(m.Name)
	}
	return false
}

// MaxTextFile is the size in bytes of the largest file that counts as text.
const MaxTextFile = 100 << 10

// Platforms give many text files no type, or one of the application types.
var (
	textType = regexp.MustCompile(`^text/|^application/(x-)?(json|ndjson|xml|yaml|toml|sql|javascript|sh|shellscript|subrip)\b`)
	textName = regexp.MustCompile(`(?i)\.(txt|log|md|rst|[ct]sv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|diff|patch|sql|sh|ps1|go|py|[jt]sx?|rs|rb|php|java|kt|swift|cs|[ch](pp)?)$`)
)

// IsText reports whether m is a small text file, which any agent can read.
func (m Media) IsText() bool {
	return m.Kind == File && m.Size <= MaxTextFile && (textType.MatchString(m.MIME) || textName.MatchString(m.Name))
}

// A MediaKind is what an attachment looks like in the chat.
type MediaKind string

// The kinds of media.
const (
	Photo   MediaKind = "photo"
	Video   MediaKind = "video"
	Voice   MediaKind = "voice"
	Sticker MediaKind = "sticker"
	GIF     MediaKind = "gif"
	File    MediaKind = "file"
)
