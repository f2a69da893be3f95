package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatebot/internal/testing/e2e/rig"
)

func TestThePagesKeyIsPrintedKeptAndNeverLogged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "telegram", false)
	w.start()
	g := w.gatebot
	path := filepath.Join(g.Dir, "data", "login-link")
	keyAfterRestart := func() string {
		g.Stop()
		g.Start()
		link, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		rig.Until(t, "the link to be printed", func() bool { return strings.HasSuffix(g.Console(), " "+string(link)) })
		return strings.TrimPrefix(strings.TrimSpace(string(link)), g.URL+"/#key=")
	}
	status := func(key string) int {
		req, _ := http.NewRequest(http.MethodGet, g.URL+"/api/chats", nil)
		req.Header.Set("Authorization", "Bearer "+key)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}

	key := keyAfterRestart()
	wantEqual(t, "the key after a restart", keyAfterRestart(), key)
	wantEqual(t, "with the key and without", []int{status(key), status("")}, []int{200, 401})
	if info, err := os.Stat(path); err != nil || fmt.Sprint(info.Mode()) != "-rw-------" || strings.Contains(g.Log(), key) {
		t.Errorf("others can learn the key: %v, %v", info, err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	fresh := keyAfterRestart()
	wantEqual(t, "with the new key and the old", []int{status(fresh), status(key)}, []int{200, 401})
}
