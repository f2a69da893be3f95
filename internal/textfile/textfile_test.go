package textfile

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func decode(t *testing.T, r io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(NewReader(r))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEncodingsAndLineEnds(t *testing.T) {
	const russian = "text;label\nЁжик, «привет» — да?;нет\n"
	for name, c := range map[string]struct {
		as   encoding.Encoding
		text string
	}{
		"UTF-8":                    {unicode.UTF8, russian + "🙂"},
		"UTF-8 with a mark":        {unicode.UTF8BOM, russian},
		"UTF-16LE":                 {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), russian + "🙂"},
		"UTF-16BE":                 {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), russian},
		"unmarked UTF-16LE":        {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), russian},
		"unmarked UTF-16BE":        {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "привет\n"},
		"1251":                     {charmap.Windows1251, russian},
		"1251, one letter":         {charmap.Windows1251, "text\nя\n"},
		"1251, a name in capitals": {charmap.Windows1251, "names = [\"МАРВИН\"]\n"},
		"1251, rare pairs":         {charmap.Windows1251, "text,label\nчё,no\nЖКХ,no\n"},
		"1252, one word":           {charmap.Windows1252, "café\n"},
		"1252, Portuguese":         {charmap.Windows1252, "ação\n"},
		"1251, one word":           {charmap.Windows1251, "text\nда\n"},
		"1251, one name":           {charmap.Windows1251, "names = [\"Ася\"]\nsettle = \"0s\"\n"},
		"1251, capitals":           {charmap.Windows1251, "ПРИВЕТ ВСЕМ\n"},
		"1251, after a dash":       {charmap.Windows1251, "a — b\n" + strings.Repeat("plain\n", 50_000) + russian},
		"1252, German":             {charmap.Windows1252, "Grüße für Müller, Größe\n"},
		"1252, French":             {charmap.Windows1252, "à Paris, déjà été créée\n"},
		"1251, far in":             {charmap.Windows1251, strings.Repeat("plain\n", 50_000) + russian},
		"1252":                     {charmap.Windows1252, "a café in São Paulo\n"},
		"1252, with a price":       {charmap.Windows1252, "it’s £5 or €6\n"},
		"empty":                    {unicode.UTF8, ""},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved, err := c.as.NewEncoder().String(strings.ReplaceAll(c.text, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got := decode(t, strings.NewReader(saved)); got != c.text {
				t.Errorf("%s, %q: got %.80q", name, end, got)
			}
		}
	}
}

func TestADamagedCharacterDoesNotChangeTheEncoding(t *testing.T) {
	if got := decode(t, strings.NewReader("\xd0 привет")); got != "\ufffd привет" {
		t.Errorf("got %q", got)
	}
}

func TestALineIsReadWithoutWaitingForTheNext(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	go func() { _, _ = io.WriteString(w, "да\r\n") }()
	line := make([]byte, len("да\n"))
	if _, err := io.ReadFull(NewReader(r), line); err != nil || string(line) != "да\n" {
		t.Errorf("got %q, %v", line, err)
	}
}

func FuzzNewReader(f *testing.F) {
	for _, seed := range []string{"a\r\nб\r", "\xff\xfea\x00", "\xef\xbb\xbfa", "\xef\xf0\xe8", "\x00a\x00b", "\xf0\x9f"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
			got := decode(t, r)
			if !utf8.ValidString(got) || strings.Contains(got, "\r") {
				t.Fatalf("got %q", got)
			}
			clean := utf8.Valid(data) && !bytes.ContainsAny(data, "\x00\x01\x02\x03\x04\x05\x06\r\ufeff")
			if clean && got != string(data) {
				t.Fatalf("clean text became %q", got)
			}
		}
	})
}
