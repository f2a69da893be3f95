package telegram

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"gatebot/internal/platform/markdown"
)

var renderTests = []struct {
	md, text string
	spans    []string
}{
	{"😀 **bold _both_** ~~no~~", "😀 bold both no", []string{"bold bold both", "italic both", "strikethrough no"}},
	{"Два часа: 1. a | b > c # d!", "Два часа: 1. a | b > c # d!", nil},
	{"# Title\none\ntwo\n\n---", "Title\none\ntwo\n\n———", []string{"bold Title"}},
	{`a < b & <c> \*d\* &lt; snake_case_name 2 * 3`, "a < b & <c> *d* < snake_case_name 2 * 3", nil},
	{"`a\\*&lt;`\n```go\nif a < b {}\n```", "a\\*&lt;\nif a < b {}", []string{"code a\\*&lt;", "pre goif a < b {}"}},
	{"- a\n  - b\n- c\n\n3. d\n4. e", "• a\n   • b\n• c\n\n3. d\n4. e", nil},
	{"> a\n> > b", "a\nb", []string{"blockquote a\nb"}},
	{"[`site`](https://example.com) <https://example.org>", "site https://example.org", []string{"text_link https://example.comsite"}},
	{"[Lera](tg://user?id=7) [main](src/main.go)", "Lera (tg://user?id=7) main (src/main.go)", nil},
	{"|a|Город|\n|-|-|\n|**one**|x|", "a   | Город\none | x", []string{"pre a   | Город\none | x"}},
	{"<pre>\nhi\n</pre>", "hi", nil},
	{"Use a <div> here", "Use a <div> here", []string{"code <div>"}},
	{"<s>100</s> <b>80 <i>now</i></b>", "100 80 now", []string{"strikethrough 100", "bold 80 now", "italic now"}},
	{"<button>OK</button>", "<button>OK</button>", []string{"code <button>", "code </button>"}},
	{"[note]: important", "[note]: important", nil},
	{"@lera, `@oleg @anna` a@b.cd https://example.com/@ivan", "@lera, @oleg @anna a@b.cd https://example.com/@ivan", []string{"code @lera", "code @oleg @anna"}},
}

func TestRender(t *testing.T) {
	for _, tt := range renderTests {
		text, entities := render(tt.md)
		var spans []string
		for _, e := range defuse(text, entities) {
			covered := utf16.Decode(utf16.Encode([]rune(text))[e.Offset:][:e.Length])
			spans = append(spans, string(e.Type)+" "+e.URL+e.Language+string(covered))
		}
		if diff := cmp.Diff(tt.spans, spans); text != tt.text || diff != "" {
			t.Errorf("%q gave %q, want %q (-want +got):\n%s", tt.md, text, tt.text, diff)
		}
	}
}

func FuzzRender(f *testing.F) {
	for _, tt := range renderTests {
		f.Add(tt.md)
	}
	f.Fuzz(func(t *testing.T, md string) {
		text, entities := render(strings.ToValidUTF8(md, "?"))
		if !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
		for _, e := range defuse(text, entities) {
			if e.Offset < 0 || e.Length <= 0 || e.Offset+e.Length > markdown.Len(text) {
				t.Errorf("%+v is outside %q", e, text)
			}
		}
	})
}
