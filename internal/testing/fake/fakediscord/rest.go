package fakediscord

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A handler answers one call, under the server's lock.
type handler func(r *http.Request, c Call) (status int, body any)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, path := range []string{"/gateway", "/gateway/", "/resume", "/resume/"} {
		mux.HandleFunc(path, s.serveGateway)
	}
	mux.HandleFunc("GET /attachments/{channel}/{id}/{name}", s.serveFile)

	gateway := always(func() any {
		limit := Object{"total": 1000, "remaining": 999, "reset_after": 86400000, "max_concurrency": 1}
		return Object{"url": s.url("ws", "/gateway"), "shards": 1, "session_start_limit": limit}
	})
	application := always(func() any { return s.application() })
	for route, h := range map[string]handler{
		"GET /gateway":                                 gateway,
		"GET /gateway/bot":                             gateway,
		"GET /users/@me":                               always(func() any { return self.object() }),
		"GET /users/@me/guilds":                        always(func() any { return []Object{guild()} }),
		"POST /users/@me/channels":                     s.openDM,
		"GET /applications/@me":                        application,
		"GET /oauth2/applications/@me":                 application,
		"GET /guilds/{g}":                              always(func() any { return guild() }),
		"GET /guilds/{g}/roles":                        always(func() any { return roles() }),
		"GET /guilds/{g}/channels":                     always(func() any { return s.channelsOf(0) }),
		"GET /guilds/{g}/members/{u}":                  s.getMember,
		"GET /applications/{a}/":                       always(func() any { return []Object{} }),
		"POST /applications/{a}/":                      s.saveCommands,
		"PUT /applications/{a}/":                       s.saveCommands,
		"GET /channels/{c}":                            s.getChannel,
		"POST /channels/{c}/typing":                    noContent,
		"GET /channels/{c}/messages":                   s.listMessages,
		"POST /channels/{c}/messages":                  s.createMessage,
		"POST /interactions/{i}/{t}/":                  s.answerInteraction,
		"POST /webhooks/{w}/{t}":                       s.followUp,
		"PATCH /webhooks/{w}/{t}/":                     s.followUp,
		"GET /channels/{c}/messages/{m}":               s.getMessage,
		"PATCH /channels/{c}/messages/{m}":             s.editMessage,
		"DELETE /channels/{c}/messages/{m}":            s.deleteMessage,
		"PUT /channels/{c}/messages/{m}/reactions/":    noContent,
		"DELETE /channels/{c}/messages/{m}/reactions/": noContent,
	} {
		mux.Handle(strings.Replace(route, " ", " /api/v10", 1), s.serve(h))
	}
	mux.Handle("/api/", s.serve(func(*http.Request, Call) (int, any) { return refuse(404, 0, "404: Not Found") }))
	return mux
}

func (s *Server) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := readCall(r)
		s.mu.Lock()
		s.calls = append(s.calls, c)
		fault := s.faultFor(c)
		var status int
		var body any
		if fault == nil || fault.Late {
			if status, body = s.answer(h, r, c); body != nil {
				body = json.RawMessage(encode(body))
			}
		}
		s.unlock()
		if fault != nil {
			fault.strike(w)
			return
		}
		respond(w, status, body)
	}
}

func (s *Server) answer(h handler, r *http.Request, c Call) (int, any) {
	open := c.Path == "/gateway" || r.PathValue("t") != ""
	channel, message := r.PathValue("c"), r.PathValue("m")
	switch {
	case !open && r.Header.Get("Authorization") != "Bot "+Token:
		return refuse(401, 0, "401: Unauthorized")
	case channel != "" && s.channels[channel] == nil:
		return refuse(404, 10003, "Unknown Channel")
	case message != "" && s.messages[message]["channel_id"] != channel:
		return refuse(404, 10008, "Unknown Message")
	}
	return h(r, c)
}

func readCall(r *http.Request) Call {
	c := Call{Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, "/api/v10"), Query: r.URL.Query()}
	var body strings.Builder
	if parts, err := r.MultipartReader(); err != nil {
		_, _ = io.Copy(&body, r.Body)
	} else {
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			if part.FormName() == "payload_json" {
				_, _ = io.Copy(&body, part)
			}
			n, _ := io.Copy(io.Discard, part)
			c.uploaded += n
		}
	}
	c.Body = body.String()
	return c
}

func refuse(status, code int, message string) (int, any) {
	return status, Object{"code": code, "message": message}
}

func always(body func() any) handler {
	return func(*http.Request, Call) (int, any) { return 200, body() }
}

func noContent(*http.Request, Call) (int, any) { return 204, nil }

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	data, ok := s.files[r.PathValue("id")]
	s.mu.Unlock()
	if !ok || r.URL.Query().Get("hm") != r.PathValue("id") {
		http.NotFound(w, r)
		return
	}
	if r.Header.Get("Authorization") != "" {
		s.t.Error("fakediscord: a token was sent to the attachment host")
	}
	http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(data))
}

func (s *Server) getChannel(r *http.Request, _ Call) (int, any) {
	return 200, s.channels[r.PathValue("c")].object()
}

func (s *Server) getMember(r *http.Request, _ Call) (int, any) {
	if u, ok := s.users[r.PathValue("u")]; ok {
		return 200, u.member()
	}
	return refuse(404, 10007, "Unknown Member")
}

func (s *Server) openDM(_ *http.Request, c Call) (int, any) {
	var body struct {
		ID string `json:"recipient_id"`
	}
	if json.Unmarshal([]byte(c.Body), &body) != nil || body.ID == "" {
		return refuse(400, 50035, "Invalid Form Body")
	}
	return 200, s.dm(cmp.Or(s.users[body.ID], User{ID: body.ID, Name: "someone"})).object()
}

func (s *Server) saveCommands(_ *http.Request, c Call) (int, any) {
	var body any
	_ = json.Unmarshal([]byte(c.Body), &body)
	list, ok := body.([]any)
	if !ok {
		list = []any{body}
	}
	for _, item := range list {
		if command, ok := item.(Object); ok {
			command["id"], command["application_id"], command["version"] = s.newID(), BotID, "1"
		}
	}
	return 200, body
}

// listMessages gives the page nearest to its bound, newest first.
func (s *Server) listMessages(r *http.Request, c Call) (int, any) {
	number := func(text string) uint64 { n, _ := strconv.ParseUint(text, 10, 64); return n }
	limit := int(cmp.Or(number(c.Query.Get("limit")), 50))
	if limit > 100 {
		return refuse(400, 50035, "Invalid Form Body")
	}
	after, before := number(c.Query.Get("after")), number(c.Query.Get("before"))
	ids := slices.DeleteFunc(slices.Clone(s.channels[r.PathValue("c")].history), func(id string) bool {
		return number(id) <= after || before != 0 && number(id) >= before
	})
	if c.Query.Has("after") {
		ids = ids[:min(limit, len(ids))]
	}
	page := []Object{}
	for _, id := range slices.Backward(ids[max(0, len(ids)-limit):]) {
		page = append(page, s.messages[id])
	}
	return 200, page
}

func (s *Server) getMessage(r *http.Request, _ Call) (int, any) {
	return 200, s.messages[r.PathValue("m")]
}

func (s *Server) deleteMessage(r *http.Request, _ Call) (int, any) {
	s.remove(r.PathValue("m"))
	return 204, nil
}

// A draft is the body of a call that posts or edits.
type draft struct {
	Content      string          `json:"content"`
	Embeds       []any           `json:"embeds"`
	Components   []any           `json:"components"`
	Nonce        json.RawMessage `json:"nonce"`
	EnforceNonce bool            `json:"enforce_nonce"`
	Reference    struct {
		ID   json.Number `json:"message_id"`
		Fail *bool       `json:"fail_if_not_exists"`
	} `json:"message_reference"`
	Allowed *struct {
		Parse, Users, Roles []any
		RepliedUser         bool `json:"replied_user"`
	} `json:"allowed_mentions"`
}

func readDraft(c Call) (d draft, ok bool) {
	err := json.Unmarshal([]byte(cmp.Or(c.Body, "{}")), &d)
	return d, err == nil && utf8.RuneCountInString(d.Content) <= 2000 && len(bytes.Trim(d.Nonce, `"`)) <= 25
}

// maxUpload is the limit of a server that has no boosts.
const maxUpload = 10 << 20

func (s *Server) createMessage(r *http.Request, c Call) (int, any) {
	d, ok := readDraft(c)
	parent := d.Reference.ID.String()
	orphan := parent != "" && s.messages[parent]["channel_id"] != r.PathValue("c")
	switch {
	case c.uploaded > maxUpload:
		return refuse(413, 40005, "Request entity too large")
	case !ok, orphan && (d.Reference.Fail == nil || *d.Reference.Fail):
		return refuse(400, 50035, "Invalid Form Body")
	case strings.TrimSpace(d.Content) == "" && len(d.Embeds)+len(d.Components) == 0 && c.uploaded == 0:
		return refuse(400, 50006, "Cannot send an empty message")
	case d.EnforceNonce && s.nonces[string(d.Nonce)] != nil:
		return 200, s.nonces[string(d.Nonce)]
	case orphan:
		parent = ""
	}
	o := s.publish(Message{Channel: r.PathValue("c"), ReplyTo: parent}, d, c)
	if d.Nonce != nil {
		s.nonces[string(d.Nonce)] = o
	}
	return 200, o
}

// publish posts as the bot, which hears its own message like any other.
func (s *Server) publish(m Message, d draft, c Call) Object {
	m.From, m.Text = self, d.Content
	o, a := s.post(m), d.Allowed
	s.sent = append(s.sent, Sent{
		ID: o["id"].(string), Channel: o["channel_id"].(string), Text: m.Text, ReplyTo: m.ReplyTo, Uploaded: c.uploaded,
		Pings: a == nil || a.RepliedUser || len(a.Parse)+len(a.Users)+len(a.Roles) > 0,
	})
	return o
}

func (s *Server) editMessage(r *http.Request, c Call) (int, any) {
	d, ok := readDraft(c)
	if !ok {
		return refuse(400, 50035, "Invalid Form Body")
	}
	s.edit(s.messages[r.PathValue("m")], d.Content)
	return 200, s.messages[r.PathValue("m")]
}

func (s *Server) answerInteraction(r *http.Request, c Call) (int, any) {
	var body struct {
		Type int
		Data json.RawMessage
	}
	_ = json.Unmarshal([]byte(c.Body), &body)
	resource := Object{"type": body.Type}
	if c.Body = string(body.Data); body.Type == 4 {
		_, resource["message"] = s.followUp(r, c)
	}
	if with, _ := strconv.ParseBool(c.Query.Get("with_response")); !with {
		return 204, nil
	}
	return 200, Object{"interaction": Object{"id": r.PathValue("i"), "type": 2}, "resource": resource}
}

func (s *Server) followUp(_ *http.Request, c Call) (int, any) {
	d, _ := readDraft(c)
	return 200, s.publish(Message{Extra: Object{"type": 20, "webhook_id": BotID, "application_id": BotID}}, d, c)
}
