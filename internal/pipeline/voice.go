package pipeline

import (
	"context"
	"fmt"
	"slices"

	"gatebot/channels"
	"gatebot/decision"
)

// noTranscript is the cause of a voice note being forwarded unheard.
const noTranscript decision.Cause = "transcription"

// transcribe fills in what a person's voice note says, or says why it could not.
func (pl *platform) transcribe(ctx context.Context, settings Settings, seq int64, m *channels.Message) *decision.Unavailable {
	i := slices.IndexFunc(m.Media, func(media channels.Media) bool { return media.Kind == channels.Voice })
	if i < 0 || m.Media[i].Ref == "" || settings.Transcriber == nil || m.Transcript != "" || m.Sender.Role != channels.Person || !m.Edited.IsZero() {
		return nil
	}
	if size := m.Media[i].Size; size > settings.Config.Transcribe.MaxBytes {
		return &decision.Unavailable{Cause: decision.UnsupportedInput, Detail: fmt.Sprintf("the voice note has %d bytes, which is over transcribe.max_mb", size)}
	}
	transcript, err := pl.listen(ctx, settings, m.Media[i])
	if err != nil {
		return &decision.Unavailable{Cause: noTranscript, Detail: err.Error()}
	}
	m.Transcript = transcript
	pl.env.Store.SaveTranscript(seq, transcript)
	return nil
}

func (pl *platform) listen(ctx context.Context, settings Settings, note channels.Media) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, settings.Config.Transcribe.Timeout)
	defer cancel()
	audio, err := pl.env.Channel.Open(ctx, note)
	if err != nil {
		return "", fmt.Errorf("cannot download the voice note: %w", err)
	}
	defer audio.Close()
	return settings.Transcriber.Transcribe(ctx, audio, note.Name, note.MIME)
}
