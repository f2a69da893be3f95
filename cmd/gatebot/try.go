package main

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatebot/channels"
	"gatebot/gate"
	"gatebot/internal/offline/replay"
	"gatebot/internal/offline/transcript"
	"gatebot/internal/owner/explain"
	"gatebot/internal/textfile"
)

const conversationHelp = `Type one message a line, each taken as 20 seconds after the last. "Lera: text"
makes Lera the speaker from there on, and "assistant: text" is a line by the
assistant, as is one that opens with its name and a colon. Ctrl-D ends.`

func tryCommand(a *app) *cobra.Command {
	var f judgeFlags
	var chat string
	cmd := &cobra.Command{
		Use:   "try [TEXT]",
		Short: "Judge one message or a typed conversation, and say why",
		Long:  "Judge TEXT as a message in a group chat, and say why. With no TEXT, judge a conversation.\n\n" + conversationHelp,
		Example: `  gatebot try "how long do you boil an egg?"
  gatebot try --name Jarvis`,
		RunE: func(cmd *cobra.Command, words []string) error { return a.try(cmd, &f, chat, words) },
	}
	f.add(cmd)
	cmd.Flags().StringVar(&chat, "chat", "", "use the config's settings for the chat with this `id`, such as telegram:-1001234567890")
	return cmd
}

func (a *app) try(cmd *cobra.Command, f *judgeFlags, chat string, words []string) error {
	if chat != "" && !chatShape.MatchString(chat) {
		return notAnID(chat)
	}
	model, err := f.model()
	if err != nil {
		return err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	j, err := a.newJudge(cmd.Context(), cfg, model, &input{names: f.names()})
	if err != nil {
		return err
	}
	defer j.close()

	t := &typist{who: f.assistant(cfg), chat: channels.Chat{ID: chat}, speaker: "you", start: time.Now()}
	records := transcript.Records(func(yield func(transcript.Record, error) bool) {
		yield(t.says(t.speaker, strings.Join(words, " ")), nil)
	})
	typed := len(words) == 0
	if typed {
		records = t.conversation(stdin(cmd))
	}
	live := typed && isTerminal(cmd.InOrStdin())
	j.live = live
	if live {
		fmt.Fprint(cmd.ErrOrStderr(), conversationHelp+"\n\n")
	}
	for step, err := range j.run(cmd.Context(), records) {
		switch {
		case live && cmd.Context().Err() != nil:
			return nil
		case err != nil:
		case f.json:
			err = writeVerdictLine(cmd.OutOrStdout(), step)
		default:
			err = writeExplained(cmd.OutOrStdout(), step, typed && !live)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeExplained writes the verdict in words, after the message if echo is set.
func writeExplained(w io.Writer, step replay.Step, echo bool) error {
	var text string
	if echo {
		text = explain.OneLine(step.Message.Sender.Name+": "+step.Message.Text, 160) + "\n"
	}
	if v := step.Verdict; !step.Own() {
		text += fmt.Sprintf("  %s (%s)  %s\n", v.Action, v.Reason, explain.Verdict(v, gate.Thresholds{}))
	}
	for _, held := range step.Settled {
		fate := "goes to " + held.Verdict.Agent + " now"
		if !held.Verdict.Passed() {
			fate = fmt.Sprintf("is dropped (%s)", held.Verdict.Reason)
		}
		text += fmt.Sprintf("  The held message “%s” %s.\n", explain.OneLine(held.Message.Text, 40), fate)
	}
	_, err := io.WriteString(w, text)
	return err
}

// A typist turns typed lines into messages.
type typist struct {
	who     transcript.Assistant
	chat    channels.Chat
	speaker string
	start   time.Time
	count   int
}

// typingPause is fixed, so that a pasted conversation is judged like a typed one.
const typingPause = 20 * time.Second

func (t *typist) says(speaker, text string) transcript.Record {
	t.count++
	m := t.who.Typed(text)
	m.Chat, m.ID, m.Time = t.chat, strconv.Itoa(t.count), t.start.Add(time.Duration(t.count)*typingPause)
	m.Sender = channels.Sender{ID: strings.ToLower(speaker), Name: speaker}
	if strings.EqualFold(speaker, "assistant") || t.who.Called(speaker) {
		m.Sender.Role = channels.Assistant
	} else {
		t.speaker = speaker
	}
	return transcript.Record{Message: m}
}

var speakerPattern = regexp.MustCompile(`^(\pL[\pL\pN_]{0,23}):\s+(.+)$`)

func (t *typist) conversation(r io.Reader) transcript.Records {
	return func(yield func(transcript.Record, error) bool) {
		lines := bufio.NewScanner(textfile.NewReader(r))
		lines.Buffer(nil, 1<<20)
		for lines.Scan() {
			speaker, text := t.speaker, strings.TrimSpace(lines.Text())
			if m := speakerPattern.FindStringSubmatch(text); m != nil {
				speaker, text = m[1], m[2]
			}
			if text != "" && !yield(t.says(speaker, text), nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(transcript.Record{}, fmt.Errorf("cannot read the conversation: %w", err))
		}
	}
}
