package proxy

import (
	"bufio"
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestARelayLogsNothingThatThePlatformEchoes(t *testing.T) {
	const secret = "SECRET"
	for _, response := range []string{
		secret + "\r\n\r\n",
		"HTTP/1.1 " + secret + "\r\n\r\n",
		"HTTP/1.1 200 OK\r\n" + secret + "\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: " + secret + "\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n" + secret + "\r\n\r\n",
	} {
		platform, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer platform.Close()
			if conn, err := platform.Accept(); err == nil {
				defer conn.Close()
				_, _ = http.ReadRequest(bufio.NewReader(conn))
				_, _ = io.WriteString(conn, response)
			}
		}()
		var log bytes.Buffer
		relay := Relay{Transport: &http.Transport{}, Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			relay.Stream(w, r, &url.URL{Scheme: "http", Host: platform.Addr().String(), Path: "/bot" + secret}, func(resp *http.Response) error {
				_, err := Peek(&resp.Body, MaxFields)
				return err
			})
		}))
		if resp, err := http.Get(server.URL); err == nil {
			resp.Body.Close()
			t.Errorf("%q came as the status %d, want a cut connection", response, resp.StatusCode)
		}
		server.Close()
		if log.Len() == 0 || strings.Contains(log.String(), secret) {
			t.Errorf("for %q the log says %q", response, &log)
		}
	}
}
