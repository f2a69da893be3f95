package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"gatebot/internal/textfile"
)

const byteOrderMark = "\ufeff"

// sniffSize is how much of a file is looked at to tell its format.
const sniffSize = 64 << 10

var (
	opensObject = regexp.MustCompile(`^\s*\{`)
	opensList   = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	objectLine  = regexp.MustCompile(`(?m)^\{"`)
)

// otherFormats are exports that are not read. They lack the ids, replies and tags
// that the gate goes by, or do not say whether a date has the day or the month first.
var otherFormats = []struct {
	opens  *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`(?i)^\s*<(!doctype|html)`), "this is an HTML export; export the chat again and choose JSON as the format"},
	{regexp.MustCompile(`^\s*"?AuthorID"?[,;\t]"?Author"?[,;\t]"?Date"?[,;\t]"?Content`),
		"this is DiscordChatExporter's CSV, which has no replies or message ids; export the chat again and choose JSON as the format (-f Json)"},
	{regexp.MustCompile(`^\s*={20,}\s*\nGuild: `),
		"this is DiscordChatExporter's TXT, which has no replies or message ids; export the chat again and choose JSON as the format (-f Json)"},
	{regexp.MustCompile(`^[\s\x{200e}\x{200f}]*(\[` + whatsAppTime + `\] |` + whatsAppTime + ` [-–] )`),
		"this is a WhatsApp export, which gatebot does not read; put its messages in a CSV sheet with the columns time,sender,text, and write each time as 2026-03-02 09:21"},
}

// whatsAppTime matches a date and a time of day in any country's order.
const whatsAppTime = `(\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?,? [^\n\d]{0,4}\d{1,2}[:.]\d\d[^\n\]]{0,12}?|\d{1,2}:\d\d[^\n\]]{0,8}, \d{1,2}[./]\d{1,2}[./]\d{2,4})`

func read(raw io.Reader, who Assistant, out emit) error {
	peeked := bufio.NewReader(raw)
	if magic, _ := peeked.Peek(4); string(magic) == "PK\x03\x04" || string(magic) == "\xd0\xcf\x11\xe0" {
		return errors.New("this is a workbook or an archive; save the sheet as CSV, or unpack the archive")
	}
	r := bufio.NewReaderSize(textfile.NewReader(peeked), sniffSize)
	start, err := r.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case len(bytes.TrimSpace(start)) == 0 && err != nil:
		return nil
	case opensObject.Match(start) && isExport(start):
		return readExport(r, who, out)
	case opensObject.Match(start):
		return readLines(r, who, out)
	case opensList.Match(start):
		return readList(r, who, out)
	case bytes.HasPrefix(bytes.Join(bytes.Fields(start), nil), bytes.Repeat([]byte("["), maxDepth)):
		return errTooDeep
	}
	for _, format := range otherFormats {
		if format.opens.Match(start) {
			return errors.New(format.advice)
		}
	}
	if h, ok := findHeader(start); ok {
		return readSheet(r, h, who, out)
	}
	if objectLine.Match(start) {
		return readLines(r, who, out) // which names the stray line above the transcript
	}
	return errors.New(`this is no JSON export or transcript, and no sheet with a "text" column; a sheet needs a header row such as text,label`)
}

// isExport tells an export from a transcript by the keys of the first object.
func isExport(start []byte) bool {
	d := newDocument(bytes.NewReader(start))
	// An export is laid out over many lines, unless it has been minified.
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(start), newline)
	export := len(bytes.TrimSpace(firstLine)) == 1 || len(firstLine) > sniffSize/2
	_ = d.object(func(key string) error {
		switch key {
		case "messages", "chats", "left_chats":
			export = true
		case "text":
			export = false
		default:
			return d.skip()
		}
		return errStopped
	})
	return export
}
