package daemon

import (
	"net/http/httptest"
	"testing"

	"gatebot/internal/config"
)

func TestAnExposedServerTrustsOnlyItsSecret(t *testing.T) {
	for _, c := range []struct {
		exposed        bool
		secret, header string
		want           bool
	}{
		{false, "", "", true},
		{true, "hush", "Bearer hush", true},
		{true, "hush", "", false},
		{true, "hush", "Bearer other", false},
		{true, "", "Bearer ", false},
	} {
		d := &Daemon{exposed: c.exposed, config: &config.Config{Secret: c.secret}}
		r := httptest.NewRequest("GET", "/metrics", nil)
		r.Header.Set("Authorization", c.header)
		if got := d.trusts(r); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
