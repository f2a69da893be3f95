package transcript

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gatebot/channels"
	"gatebot/gate"
)

// NeedsReply is the label "yes": the assistant should reply, and nobody has
// said whether it is a quick fact or a long job.
const NeedsReply gate.Label = "yes"

// scalar is a JSON string, number or boolean, as text. Ids come as either of
// the first two, and a number may be too long for a float.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return &json.UnmarshalTypeError{Value: "list or object", Type: reflect.TypeFor[string]()}
	}
	*s = scalar(withoutPoint(string(data)))
	return nil
}

var pointZero = regexp.MustCompile(`^(-?\d+)[.,]0+$`)

// withoutPoint turns 7.0, as pandas writes a whole number in a column with gaps, into 7.
func withoutPoint(s string) string { return pointZero.ReplaceAllString(s, "$1") }

func (s scalar) trimmed() string { return strings.TrimSpace(string(s)) }

var separators = strings.NewReplacer(" ", "_", "-", "_")

// keyword evens out the ways to type a fixed word: "Quick fact." is quick_fact.
func keyword(s string) string {
	s = strings.TrimRight(strings.TrimSpace(norm.NFKC.String(s)), ".!")
	return separators.Replace(strings.ToLower(s))
}

// badValue quotes only the start of a value, which may be misplaced chat text.
func badValue(field, value, fix string) error {
	return fmt.Errorf("%s is %.30q; %s", field, value, fix)
}

func parseLabel(s string) (gate.Label, error) {
	switch word := keyword(withoutPoint(s)); word {
	case "", "?", "n/a", "nan":
		return "", nil
	case string(gate.QuickFact), string(gate.AgentTeam), string(gate.NotForBot):
		return gate.Label(word), nil
	case "fact", "факт": // as in /gate wrong
		return gate.QuickFact, nil
	case "task", "задача":
		return gate.AgentTeam, nil
	case "yes", "y", "true", "1", "да", "д", "истина":
		return NeedsReply, nil
	case "no", "n", "false", "0", "нет", "н", "ложь":
		return gate.NotForBot, nil
	}
	return "", badValue("label", s, "use yes, no, quick_fact, agent_team or not_for_bot, or leave it empty")
}

func parseRole(s string) (channels.Role, error) {
	switch word := keyword(s); word {
	case "", "user", "person", "human":
		return channels.Person, nil
	case string(channels.Assistant), string(channels.Bot):
		return channels.Role(word), nil
	}
	return "", badValue("role", s, "use assistant or bot, or leave it out for a person")
}

// parseMedia reads one kind, or several with spaces between.
func parseMedia(s string) ([]channels.Media, error) {
	var media []channels.Media
	for word := range strings.FieldsSeq(strings.ToLower(s)) {
		switch kind := channels.MediaKind(word); kind {
		case channels.Photo, channels.Video, channels.Voice, channels.Sticker, channels.GIF, channels.File:
			media = append(media, channels.Media{Kind: kind})
		case "document", "audio":
			media = append(media, channels.Media{Kind: channels.File})
		default:
			return nil, badValue("media", s, "use photo, video, voice, sticker, gif or file")
		}
	}
	return media, nil
}

// parseChat undoes Chat.Key, so that the config's settings for a chat apply.
func parseChat(key string) channels.Chat {
	platform, rest, _ := strings.Cut(key, ":")
	if rest == "" || platform != "telegram" && platform != "discord" {
		return channels.Chat{ID: key}
	}
	id, topic, _ := strings.Cut(rest, "/")
	return channels.Chat{Platform: platform, ID: id, Topic: topic}
}
