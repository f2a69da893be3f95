package discord

import (
	"bytes"
	"crypto/subtle"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"gatebot/internal/platform/discordapi"
)

// A fileHost is a place where Discord keeps attachments. Links to it are made to
// lead through us, since some assistants fetch from no other origin than the API's.
type fileHost struct {
	prefix string
	// path is what stands for prefix on our side. It holds a secret, because
	// clients send no token with a download.
	path string
}

func fileHosts(client *discordapi.Client) []fileHost {
	root := client.Root()
	var hosts []fileHost
	for _, prefix := range []string{
		"https://cdn.discordapp.com/attachments/",
		"https://cdn.discordapp.com/ephemeral-attachments/",
		"https://media.discordapp.net/attachments/",
		"https://media.discordapp.net/ephemeral-attachments/",
		"https://discord-attachments-uploads-prd.storage.googleapis.com/",
		root.Scheme + "://" + root.Host + "/attachments/", // a stand-in for Discord
	} {
		hosts = append(hosts, fileHost{prefix, "/files/" + client.Sign(prefix) + "/"})
	}
	return hosts
}

// linkField finds links that are a field's whole value. It cannot match inside
// a message's text, where quotes are escaped.
var linkField = regexp.MustCompile(`([{,]\s*"(?:url|proxy_url|upload_url)":\s*")(https?://[^"\\]+)`)

// localLinks points the attachment links in some JSON at base.
func (p *Proxy) localLinks(data []byte, base string) []byte {
	if p.DiscordLinks || !bytes.Contains(data, []byte("attachments/")) && !bytes.Contains(data, []byte("upload_url")) {
		return data
	}
	return linkField.ReplaceAllFunc(data, func(field []byte) []byte {
		part := linkField.FindSubmatch(field)
		for _, host := range p.hosts {
			if rest, ok := bytes.CutPrefix(part[2], []byte(host.prefix)); ok {
				return []byte(string(part[1]) + inString(base) + host.path + string(rest))
			}
		}
		return field
	})
}

// publicLinks undoes localLinks, for an assistant that posts a link it was given.
func (p *Proxy) publicLinks(data []byte, base string) []byte {
	if bytes.Contains(data, []byte("/files/")) {
		for _, host := range p.hosts {
			data = bytes.ReplaceAll(data, []byte(inString(base)+host.path), []byte(host.prefix))
		}
	}
	return data
}

// inString returns text as it stands inside a JSON string.
func inString(text string) string {
	quoted := marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func (p *Proxy) relayFile(w http.ResponseWriter, r *http.Request) {
	path := r.URL.EscapedPath()
	for _, host := range p.hosts {
		if subtle.ConstantTimeCompare([]byte(path[:min(len(path), len(host.path))]), []byte(host.path)) != 1 {
			continue
		}
		if target, err := url.Parse(host.prefix + strings.TrimPrefix(path, host.path)); err == nil {
			r.Header.Del("Authorization")
			r.Header.Del("Cookie")
			target.RawQuery = r.URL.RawQuery
			p.relay.Stream(w, r, target, nil)
			return
		}
	}
	refuse(w, http.StatusNotFound, "gatebot did not hand out this link")
}
