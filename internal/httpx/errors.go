package httpx

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Origin returns the URL's scheme and host. Any other part may hold a secret.
func Origin(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" {
		return "an invalid URL"
	}
	return u.Scheme + "://" + u.Host
}

// Scrub is Cause with the origin of the URL before it. It leaves alone an error
// that names no URL.
func Scrub(err error) error {
	urlErr, ok := errors.AsType[*url.Error](err)
	if !ok {
		return err
	}
	if urlErr.Op == "parse" {
		return errors.New("the URL is invalid") // the cause quotes a piece of it
	}
	return fmt.Errorf("%s: %w", Origin(urlErr.URL), Cause(urlErr))
}

// echoed finds where an error from net/http begins to quote the server.
var echoed = regexp.MustCompile(`(?s)(malformed MIME header).*|[ :]*".*`)

// Cause returns an error from net/http without the URL, and without what it
// quotes of a malformed response, which may echo the request. errors.Is and
// errors.As still find the cause.
func Cause(err error) error {
	if err == nil {
		return nil
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return Cause(urlErr.Err)
	}
	return Reword(err, echoed.ReplaceAllString(err.Error(), "$1"))
}

// Reword returns an error that reads as text, and in which errors.Is and errors.As find err.
func Reword(err error, text string) error { return reworded{text, err} }

type reworded struct {
	text string
	err  error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.err }

// Status names a status code. Unlike a response's Status, it holds no words
// that the server chose.
func Status(code int) string {
	return strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
}
