package delivery

import (
	"context"
	"fmt"
	"time"

	"gatebot/channels"
	"gatebot/router"
)

const (
	// maxPosts and maxPictures bound how many messages one answer may fill.
	maxPosts    = 20
	maxPictures = 10
	// maxText is how many bytes of an answer are split at all. No more could fit in maxPosts.
	maxText = 400_000
)

// post sends the pieces of the answer that are not yet sent.
func (ts *Turns) post(ctx context.Context, t *turn) error {
	if *t.Answer == "" {
		return nil
	}
	asked, posts := t.lead().Message, ts.postsOf(t)
	for ; t.Sent < len(posts); t.Sent++ {
		if t.Sent > 0 {
			ts.Store.SaveSent(t.Turn)
		}
		ts.sync(ctx)
		post := posts[t.Sent]
		id, err := ts.Channel.Send(ctx, post)
		if err != nil && post.Picture != nil && ctx.Err() == nil {
			// The words may still get through.
			ts.Log.Warn("cannot post a picture", "chat", t.Conversation, "agent", t.Agent, "bytes", len(post.Picture.Data), "error", err)
			post.Picture, post.Text = nil, inLanguageOf(t.lead(), "(A picture could not be posted.)", "(Картинку не удалось отправить.)")
			id, err = ts.Channel.Send(ctx, post)
		}
		if err != nil {
			return err
		}
		said := channels.Message{
			Chat: asked.Chat, ID: id, Time: time.Now(), Text: post.Text, Ephemeral: post.Ephemeral,
			ReplyTo: &channels.Quote{ID: asked.ID, Sender: asked.Sender},
		}
		if post.Picture != nil {
			said.Media = []channels.Media{{Kind: channels.Photo}}
		}
		ts.Said(t.Agent, said)
	}
	return nil
}

// postsOf cuts a turn's answer into posts, the same ones after a restart. Pictures
// go first, so that a question at the end is the last thing that the assistant said.
func (ts *Turns) postsOf(t *turn) []channels.Post {
	text, pictures := router.Pictures(*t.Answer)
	pieces := ts.Channel.Split(text[:min(len(text), maxText)])
	if len(text) > maxText || len(pieces) > maxPosts || len(pictures) > maxPictures {
		ts.Log.Warn("an answer is too long, and is cut short", "agent", t.Agent,
			"messages", len(pieces), "limit", maxPosts, "pictures", len(pictures), "picture_limit", maxPictures)
		pictures = pictures[:min(len(pictures), maxPictures)]
		pieces = append(pieces[:min(len(pieces), maxPosts)],
			inLanguageOf(t.lead(), "(The rest of the answer is too long to post.)", "(Остаток ответа слишком длинный для чата.)"))
	}

	asked := t.lead().Message
	posts := make([]channels.Post, len(pictures)+len(pieces))
	for i := range posts {
		posts[i] = postFor(asked, fmt.Sprint(t.Key, "-", i), "")
		if i < len(pictures) {
			posts[i].Picture = new(channels.Picture(pictures[i]))
		} else {
			posts[i].Text = pieces[i-len(pictures)]
		}
		// A post that replies to nothing would fall outside a channel post's comments.
		if i == 0 || i == len(pictures) || asked.ThreadStart != nil || asked.Ephemeral {
			posts[i].ReplyTo = asked.ID
		}
	}
	return posts
}

// postFor returns a post for all who can see a message, and no others.
func postFor(m channels.Message, key, text string) channels.Post {
	post := channels.Post{Chat: m.Chat, Text: text, Key: key, Ephemeral: m.Ephemeral}
	if m.Ephemeral {
		post.UserID = m.Sender.ID
	}
	return post
}
