//go:build interop

package interop

import (
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
