package store

import (
	"bytes"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gatebot/channels"
	"gatebot/gate"
)

var (
	family = channels.Chat{Platform: "telegram", ID: "-1"}
	noon   = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() {
		select {
		case <-s.stop:
		default:
			must(t, s.Close())
		}
	})
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dropped returns a judged message whose id is its seq.
func dropped(seq int64, chat channels.Chat, sender, text string) *Record {
	id := strconv.FormatInt(seq, 10)
	at := noon.Add(time.Duration(seq) * time.Minute)
	return &Record{
		Seq: seq, Platform: chat.Platform, Conversation: chat.Key(), Arrived: at,
		Verdict: gate.Verdict{Action: gate.Drop, Reason: gate.ReasonNoReplyNeeded},
		Event: channels.Event{Key: MessageKey(chat, id), Kind: "message", Raw: []byte(`{"text":"` + text + `"}`), Chat: chat, UserID: sender,
			Message: &channels.Message{Chat: chat, ID: id, Time: at, Sender: channels.Sender{ID: sender}, Text: text}},
	}
}

func onDisk(t *testing.T, dir, text string) bool {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, FileName+"*"))
	for _, name := range files {
		data, err := os.ReadFile(name)
		must(t, err)
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestUnfinishedWorkSurvivesReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name?#%")
	s := open(t, dir)
	waiting, unjudged := dropped(1, family, "a", "погода?"), dropped(2, family, "b", "'); DROP TABLE events; --")
	waiting.State, unjudged.State, unjudged.Verdict = Unjudged, Unjudged, gate.Verdict{}
	s.Append(waiting)
	s.Append(unjudged)
	waiting.State = Held
	waiting.Verdict = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect, Agent: "main", Scores: &gate.Scores{Reply: 0.5}}
	s.Dispatch([]*Record{waiting}, nil)
	turn := &Turn{ID: 1, Key: "k", Conversation: family.Key(), Agent: "main", Messages: []int64{1}, Through: 1, Started: noon, Answer: new("sunny"), Sent: 1}
	s.StartTurn(turn)
	s.SaveAnswer(turn)
	s.SaveSent(turn)
	must(t, s.Close())

	s = open(t, dir)
	records, err := s.Unfinished(t.Context())
	must(t, err)
	if diff := cmp.Diff([]*Record{waiting, unjudged}, records); diff != "" {
		t.Error(diff)
	}
	turns, err := s.OpenTurns(t.Context())
	must(t, err)
	if diff := cmp.Diff([]*Turn{turn}, turns); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAreTheOwnersAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	s := open(t, dir)
	s.Append(dropped(1, family, "a", "hi"))
	must(t, s.Sync(t.Context()))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range append(files, dir) {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestSecondInstanceIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(t.Context(), dir, slog.Default()); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, FileName)
	db := connect(path, 1, url.Values{})
	_, err := db.Exec("PRAGMA user_version = 99")
	must(t, errors.Join(err, db.Close()))
	before, _ := os.ReadFile(path)

	if _, err := Open(t.Context(), dir, slog.Default()); err == nil || !strings.Contains(err.Error(), "upgrade gatebot") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestWritesWaitOutALockedDatabase(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	other := connect(filepath.Join(dir, FileName), 1, url.Values{"_txlock": {"immediate"}})
	defer other.Close()
	tx, err := other.Begin()
	must(t, err)

	r := dropped(1, family, "a", "hi")
	s.Append(r)
	if s.Sync(t.Context()) == nil || s.Err() == nil {
		t.Fatal("a locked database took a write")
	}
	must(t, tx.Rollback())
	for s.Sync(t.Context()) != nil {
		time.Sleep(20 * time.Millisecond)
	}
	if keys, err := s.Stored(t.Context(), "telegram", []string{"other", r.Event.Key}); len(keys) != 1 || keys[0] != r.Event.Key {
		t.Errorf("Stored = %v, %v", keys, err)
	}
}

func TestFindFollowsEdits(t *testing.T) {
	s := open(t, t.TempDir())
	s.Append(dropped(1, family, "a", "weather"))
	edit := dropped(2, family, "a", "@bot weather")
	edit.Event.Message.ID, edit.Event.Message.Edited = "1", noon
	edit.Verdict = gate.Verdict{Action: gate.Forward, Reason: gate.ReasonDirect}
	s.Append(edit)
	must(t, s.Sync(t.Context()))

	e, err := s.Find(t.Context(), family, "1")
	if err != nil || !e.Verdict.Passed() || e.Message.Text != "@bot weather" {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestExpireRemovesTextButKeepsLabels(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	other := channels.Chat{Platform: "telegram", ID: "-2"}
	s.Append(dropped(1, other, "a", "in the scene"))
	s.Append(dropped(2, other, "a", "labelled"))
	for seq := int64(3); seq < 500; seq++ {
		s.Append(dropped(seq, family, "a", "old secret"))
	}
	must(t, s.SetLabel(t.Context(), 2, gate.QuickFact, ""))

	n, err := s.Expire(t.Context(), noon.Add(24*time.Hour))
	if n != 499 || err != nil || onDisk(t, dir, "old secret") {
		t.Errorf("expired %d, %v; on disk: %v", n, err, onDisk(t, dir, "old secret"))
	}
	labels, err := all(t.Context(), s.Reader, scanLabel, selectLabels)
	if err != nil || len(labels) != 1 || labels[0].History[0].Message.Text != "in the scene" {
		t.Errorf("labels = %+v, %v", labels, err)
	}
	if last, _ := s.LastSeq(t.Context()); last != 499 {
		t.Errorf("LastSeq = %d, so numbers would be used again", last)
	}
}

func TestEventsDatedInTheFutureDoNotStopExpiry(t *testing.T) {
	s := open(t, t.TempDir())
	for seq := int64(1); seq <= 300; seq++ {
		r := dropped(seq, family, "a", "hi")
		if seq <= 250 {
			r.Arrived = noon.AddDate(10, 0, 0)
		}
		s.Append(r)
	}
	must(t, s.Sync(t.Context()))
	if n, err := s.Expire(t.Context(), noon.Add(24*time.Hour)); n != 50 || err != nil {
		t.Errorf("expired %d, %v", n, err)
	}
}

func TestErasingALongChatLetsOtherWritesIn(t *testing.T) {
	s := open(t, t.TempDir())
	const long = 10 * eraseStep
	for seq := range int64(long) {
		s.Append(dropped(seq+1, family, "a", "hi"))
	}
	must(t, s.Sync(t.Context()))
	erasure, err := s.PlanErasure(t.Context(), Subject{Chat: family.Key()}, long)
	must(t, err)
	// The trigger notes where the chat begins whenever a commit stores another message.
	_, err = s.writer.Load().Exec(`CREATE TABLE seen (n);
		CREATE TRIGGER count AFTER INSERT ON events BEGIN INSERT INTO seen SELECT min(seq) FROM events; END`)
	must(t, err)
	erased := make(chan error, 1)
	go func() {
		_, err := s.Erase(t.Context(), erasure)
		erased <- err
	}()
	for seq := int64(long + 1); len(erased) == 0; seq++ {
		s.Append(dropped(seq, channels.Chat{Platform: "telegram", ID: "-2"}, "b", "hi"))
		must(t, s.Sync(t.Context()))
	}
	must(t, <-erased)
	if n, err := first(t.Context(), s.Reader, scanOne[int], "SELECT count(*) FROM seen WHERE n > 1 AND n < ?", long); n == 0 {
		t.Errorf("no message was stored in the middle of the erasure: %v", err)
	}
}

func TestForget(t *testing.T) {
	topic := channels.Chat{Platform: "telegram", ID: "-1", Topic: "7"}
	similar := channels.Chat{Platform: "telegram", ID: "-10"}
	private := channels.Chat{Platform: "telegram", ID: "a", Private: true}
	for name, tc := range map[string]struct {
		subject    Subject
		gone, kept []string
	}{
		"person": {Subject{Person: "telegram:a"}, []string{"from-a", "told-a"}, []string{"from-b", "in-topic", "elsewhere"}},
		"chat":   {Subject{Chat: family.Key()}, []string{"from-a", "from-b", "in-topic"}, []string{"elsewhere", "told-a"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir)
			reply := dropped(2, family, "b", "from-b")
			reply.Event.Message.ReplyTo = &channels.Quote{ID: "1", Sender: channels.Sender{ID: "a"}, Text: "from-a"}
			deep := strings.Repeat("[", 1100) + strings.Repeat("]", 1100) // more than SQLite's JSON can take
			reply.Event.Raw = []byte(`{"message":{"new":` + deep + `,"reply_to_message":{"text":"from-a"}}}`)
			for _, r := range []*Record{
				dropped(1, family, "a", "from-a"), reply, dropped(3, topic, "b", "in-topic"), dropped(4, similar, "b", "elsewhere"),
				dropped(5, private, "a", "hello"), dropped(6, private, "bot", "told-a"),
			} {
				s.Append(r)
			}
			must(t, s.SetLabel(t.Context(), 1, gate.NotForBot, ""))
			must(t, s.SetLabel(t.Context(), 2, gate.QuickFact, ""))

			erasure, err := s.PlanErasure(t.Context(), tc.subject, 6)
			must(t, err)
			_, err = s.Erase(t.Context(), erasure)
			must(t, err)
			for _, text := range tc.gone {
				if onDisk(t, dir, text) {
					t.Errorf("%q is still on disk", text)
				}
			}
			for _, text := range tc.kept {
				if !onDisk(t, dir, text) {
					t.Errorf("%q is gone", text)
				}
			}
		})
	}
}
