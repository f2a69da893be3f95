// Package measure compares the gate's verdicts with labels, and picks thresholds.
//
// Heard is the share of messages needing a reply that pass. Muted is the share
// of the others that are dropped. Either can be had for nothing at the cost of
// the other, so they always go together.
package measure

import (
	"encoding/json"
	"fmt"
	"math"
)

// z makes an interval a 95% one.
const z = 1.959963984540054

// A Share is Count out of Total.
type Share struct{ Count, Total int }

func (s *Share) add(hit bool) {
	s.Total++
	if hit {
		s.Count++
	}
}

// Rate is NaN for a share of nothing.
func (s Share) Rate() float64 { return float64(s.Count) / float64(s.Total) }

// Interval is Wilson's, which stays sound for few messages and near 100%.
func (s Share) Interval() (low, high float64) {
	if s.Total == 0 {
		return 0, 1
	}
	n, p := float64(s.Total), s.Rate()
	centre := p + z*z/(2*n)
	reach := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max(0, (centre-reach)/scale), min(1, (centre+reach)/scale)
}

// String gives the rate, the interval and the counts: "95.0% (76-99) 19/20".
func (s Share) String() string {
	if s.Total == 0 {
		return "-"
	}
	low, high := s.Interval()
	// Rounding outward keeps "100" and "0" from claiming too much.
	return fmt.Sprintf("%.1f%% (%.0f-%.0f) %d/%d", 100*s.Rate(), math.Floor(100*low+1e-9), math.Ceil(100*high-1e-9), s.Count, s.Total)
}

// MarshalJSON leaves out the rate and the interval of a share of nothing.
func (s Share) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"count": s.Count, "total": s.Total}
	if s.Total > 0 {
		low, high := s.Interval()
		fields["rate"], fields["low"], fields["high"] = round(s.Rate()), round(low), round(high)
	}
	return json.Marshal(fields)
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// needed returns how many messages must all be heard for the interval to start at rate.
func needed(rate float64) int { return int(math.Ceil(z * z * rate / (1 - rate))) }
