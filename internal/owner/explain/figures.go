package explain

import (
	"fmt"
	"strconv"
	"time"
)

// chance sets a probability beside its limit. reached says how the two stood when the message was judged.
func chance(model, claim string, p, limit float64, outcome string, reached bool) string {
	// Show as many digits as it takes to tell the two apart.
	digits := 0
	for digits < 3 && p != limit && percent(p, digits) == percent(limit, digits) {
		digits++
	}
	text := fmt.Sprintf("%s puts the chance that it %s at %s", model, claim, percent(p, digits))
	switch {
	case limit == 0:
		return text
	case reached != (p >= limit):
		return fmt.Sprintf("%s; the threshold has changed since, and %s now takes %s", text, outcome, percent(limit, digits))
	}
	return fmt.Sprintf("%s, and %s takes %s", text, outcome, percent(limit, digits))
}

func percent(p float64, digits int) string {
	return strconv.FormatFloat(100*p, 'f', digits, 64) + "%"
}

// Duration writes a length of time in its two largest units: "1 hour 30 minutes".
func Duration(d time.Duration) string {
	units := []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}}
	for i, unit := range units[:len(units)-1] {
		next := units[i+1]
		if rounded := d.Round(next.size); d >= unit.size {
			text := count(int(rounded/unit.size), unit.name)
			if rest := rounded % unit.size; rest > 0 {
				text += " " + count(int(rest/next.size), next.name)
			}
			return text
		}
	}
	return count(int(max(d.Round(time.Second)/time.Second, 1)), "second")
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return strconv.Itoa(n) + " " + thing + "s"
}
