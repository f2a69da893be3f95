package web

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Trusted Types make the browser itself refuse any string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard turns away requests that another site has had a browser make.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case !s.ownHost(r.Host):
			http.Error(w, "gatebot does not know this host name; use its IP address, or set page_url in the config", http.StatusForbidden)
		case !s.ownOrigin(r):
			http.Error(w, "this request comes from another site; behind a reverse proxy, set page_url in the config", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost stops DNS rebinding, which takes a name that someone else controls.
func (s *server) ownHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, notIP := netip.ParseAddr(name)
	is := func(own string) bool { return own != "" && strings.EqualFold(own, name) }
	return notIP == nil || is("localhost") || is(s.Host) || s.URL != nil && is(s.URL.Hostname())
}

// ownOrigin also takes the page's URL, as a reverse proxy may rewrite Host.
func (s *server) ownOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || s.URL != nil && sameOrigin(origin, s.URL))
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// requireKey wants the key in a header. A cookie would also go to every other
// server on this host, whatever its port.
func (s *server) requireKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Key == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Key)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "open the login link that gatebot run printed", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
