package transcript

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timeLayouts leaves out 01/02/2026, which is two different days.
var timeLayouts = func() []string {
	layouts := []string{time.RFC3339}
	for _, day := range []string{"2006-01-02T", "2006-1-2 ", "2006/1/2 ", "2.1.2006 ", "2 Jan 2006 ", "Jan 2, 2006 "} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
				layouts = append(layouts, day+clock+zone)
			}
		}
	}
	return layouts
}()

var unixPattern = regexp.MustCompile(`^\d{9,10}(\.\d+)?$|^\d{13}$`)

// parseTime takes a time with no zone as UTC: only the gaps between messages matter.
func parseTime(field, s string) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.ToUpper(s)); err == nil {
			return t.UTC(), nil
		}
	}
	if n, err := strconv.ParseFloat(s, 64); err == nil && unixPattern.MatchString(s) {
		if n < 1e11 {
			n *= 1000
		}
		return time.UnixMilli(int64(n)).UTC(), nil
	}
	return time.Time{}, badValue(field, s, "write the year first, with the time of day, as in 2026-03-02 09:21:45")
}
