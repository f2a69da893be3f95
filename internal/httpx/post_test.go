package httpx

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// fillPool makes n calls at once to a server that answers when all have come.
func fillPool(t *testing.T, e *Endpoint, n int) {
	var calls sync.WaitGroup
	for range n {
		calls.Go(func() {
			if _, err := e.Post(t.Context(), []byte("fill"), nil); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
}

func TestAnAgentThatHangsUpIsCalledTwiceAtMost(t *testing.T) {
	const idle = 40
	var arrived sync.WaitGroup
	arrived.Add(idle)
	var turns, open atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == "turn" {
			turns.Add(1)
			panic(http.ErrAbortHandler)
		}
		arrived.Done()
		arrived.Wait()
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		open.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	server.Start()
	defer server.Close()
	e := NewEndpoint(server.URL, "", nil, 0)
	fillPool(t, e, idle)
	for end := time.Now().Add(30 * time.Second); open.Load() > maxIdle; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("%d connections stay open, want %d", open.Load(), maxIdle)
		}
	}

	for _, want := range []int32{2, 1} { // on a kept connection, and then on a new one
		_, err := e.Post(t.Context(), []byte("turn"), map[string]string{"Idempotency-Key": "k"})
		if got := turns.Swap(0); err == nil || got != want {
			t.Errorf("the turn was sent %d times (%v), want %d", got, err, want)
		}
	}
}

func TestErrorsQuoteNothingOfAMalformedResponse(t *testing.T) {
	for _, response := range []string{
		"hush\r\n\r\n",
		"HTTP/1.1 hush\r\n\r\n",
		"HTTP/1.1 500 hush\r\n\r\nhush",
		"HTTP/1.1 200 OK\r\nhush\r\n\r\n",
		"HTTP/1.1 200 OK\r\n hush\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: hush\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: hush\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nhush\r\n\r\n",
		"HTTP/1.1 302 Found\r\nLocation: http://%hush\r\n\r\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			fmt.Fprint(conn, response)
		}))
		_, err := NewEndpoint(server.URL+"/hush", "", nil, 0).Post(t.Context(), []byte("{}"), nil)
		if err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v", response, err)
		}
		server.Close()
	}
}
