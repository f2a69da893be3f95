package faketelegram

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const maxDownload = 20 << 20

// answer carries out a call. A method that it does not know succeeds, unless it
// would have to make something up.
func (s *Server) answer(ctx context.Context, c Call) (any, *Fault) {
	method := strings.ToLower(c.Method)
	if method == "getupdates" {
		return s.getUpdates(ctx, c)
	}
	defer s.change()()
	switch method {
	case "getme":
		return object{
			"id": Bot.ID, "is_bot": true, "first_name": Bot.FirstName, "username": Bot.Username,
			"can_join_groups": true, "can_read_all_group_messages": !s.privacy, "supports_inline_queries": false,
		}, nil
	case "getchat":
		return s.chat(c)
	case "getfile":
		return s.getFile(c.Params["file_id"])
	case "getmycommands":
		return []object{}, nil
	case "getwebhookinfo":
		info := object{"url": s.webhook, "has_custom_certificate": false, "pending_update_count": len(s.queue)}
		if len(s.allowed) > 0 {
			info["allowed_updates"] = s.allowed
		}
		return info, nil
	case "sendchataction":
		if s.chats[c.number("chat_id")].IsDirectMessages {
			return nil, badRequest("chat actions can't be sent to channel direct messages chats")
		}
	case "setmessagereaction":
		return s.setReaction(c)
	case "setwebhook", "deletewebhook":
		s.webhook = c.Params["url"]
		if strings.EqualFold(c.Params["drop_pending_updates"], "true") {
			s.queue = nil
		}
		return true, nil
	case "sendmessage", "sendphoto", "senddocument", "sendvoice":
		return s.send(c, strings.TrimPrefix(method, "send"))
	case "editmessagetext":
		return s.editText(c)
	}
	if strings.HasPrefix(method, "get") {
		return nil, &Fault{Status: http.StatusNotFound}
	}
	return true, nil
}

// chat returns the chat that a call names. One that nobody has written in is
// taken to exist.
func (s *Server) chat(c Call) (Chat, *Fault) {
	id := c.number("chat_id")
	chat, known := s.chats[id]
	switch {
	case id == 0:
		return chat, badRequest("chat not found")
	case s.moved[id] != 0:
		refusal := badRequest("group chat was upgraded to a supergroup chat")
		refusal.movedTo = s.moved[id]
		return chat, refusal
	case !known && id > 0:
		chat = Private(User{ID: id})
	case !known:
		chat = Group(id)
	}
	chat.Topic = int(c.number("message_thread_id"))
	return chat, nil
}

func (s *Server) getFile(id string) (any, *Fault) {
	data, ok := s.files[id]
	if !ok {
		return nil, badRequest("invalid file_id")
	}
	path := "files/" + id
	if s.localDir != "" {
		path = filepath.Join(s.localDir, Token, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			s.t.Error(err)
		}
	} else if len(data) > maxDownload {
		return nil, badRequest("file is too big")
	}
	return object{"file_id": id, "file_unique_id": "u" + id, "file_size": len(data), "file_path": path}, nil
}

// download serves a file. To Fail and Calls, its method is "download".
func (s *Server) download(w http.ResponseWriter, r *http.Request, path string) {
	if f := s.record(Call{Method: "download", Params: map[string]string{"path": path}}); f != nil {
		f.write(w)
		return
	}
	s.mu.Lock()
	data, ok := s.files[strings.TrimPrefix(path, "files/")]
	ok = ok && s.localDir == ""
	s.mu.Unlock()
	if !ok {
		Fault{Status: http.StatusNotFound}.write(w)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
