package rig

import (
	"slices"
	"time"
)

// Percentile sorts a benchmark's times, and returns the p-th percentile.
func Percentile(times []time.Duration, p int) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)*p/100].Seconds() * 1000
}
