// Package rendering tests that what an agent writes is what people read, on both platforms.
package rendering
