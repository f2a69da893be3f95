package delivery

import "testing"

func TestATextFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, tt := range map[string]struct{ data, want string }{
		"UTF-8":        {"да\nok", "да\nok"},
		"Notepad":      {"\ufeffда\r\nok", "да\nok"},
		"UTF-16":       {"\xff\xfe\x34\x04\x30\x04\r\x00\n\x00o\x00k\x00", "да\nok"},
		"Windows-1251": {"\xe4\xe0\r\nok", "да\nok"},
		"binary":       {"\x7fELF\x02\x01\x01\x00\x00\x00", ""},
	} {
		if got := readText([]byte(tt.data)); got != tt.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
