package discordapi

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

// A Frame is one gateway payload.
type Frame struct {
	Op   Op              `json:"op"`
	Seq  int64           `json:"s,omitempty"`
	Kind string          `json:"t,omitempty"`
	Data json.RawMessage `json:"d"`
}

// An Op says what a frame is for.
type Op int

// The gateway's opcodes.
const (
	OpDispatch        Op = 0
	OpHeartbeat       Op = 1
	OpIdentify        Op = 2
	OpPresence        Op = 3
	OpVoiceState      Op = 4
	OpResume          Op = 6
	OpReconnect       Op = 7
	OpRequestMembers  Op = 8
	OpInvalidSession  Op = 9
	OpHello           Op = 10
	OpHeartbeatAck    Op = 11
	OpRequestSounds   Op = 31
	OpRequestChannels Op = 43
)

// The gateway's close codes.
const (
	CloseUnknown          = 4000 // and the session may be resumed
	CloseBadOpcode        = 4001
	CloseBadPayload       = 4002
	CloseNotIdentified    = 4003
	CloseBadToken         = 4004
	CloseIdentifiedTwice  = 4005
	CloseBadSeq           = 4007
	CloseRateLimited      = 4008
	CloseTimedOut         = 4009
	CloseBadShard         = 4010
	CloseShardingRequired = 4011
	CloseBadVersion       = 4012
	CloseBadIntents       = 4013
	CloseIntentsRefused   = 4014
)

// Intents is a set of kinds of event that a session asks for.
type Intents = discordgo.Intent

// ownIntents is what the gate itself listens to.
const ownIntents = discordgo.IntentGuilds | discordgo.IntentMessageContent |
	discordgo.IntentGuildMessages | discordgo.IntentGuildMessageReactions |
	discordgo.IntentDirectMessages | discordgo.IntentDirectMessageReactions

// The intents that discordgo lacks.
const (
	IntentGuildPolls  Intents = 1 << 24
	IntentDirectPolls Intents = 1 << 25
)

// freeIntents is all that need not be switched on in the developer portal.
const freeIntents = discordgo.IntentsAllWithoutPrivileged | IntentGuildPolls | IntentDirectPolls

// stored reports whether events of this kind are still worth having after a
// restart: messages, edits, deletes, reactions and votes.
func stored(kind string) bool { return strings.HasPrefix(kind, "MESSAGE_") }

// A snowflake is an id as a number. Its high bits are the time it was made.
type snowflake uint64

const snowflakeEpoch = 1420070400000 // 2015, in Unix milliseconds

// snowflakeAt returns the lowest id that could be made at t.
func snowflakeAt(t time.Time) snowflake {
	return snowflake(max(t.UnixMilli()-snowflakeEpoch, 0)) << 22
}

// parseSnowflake returns zero for what is no id.
func parseSnowflake(id string) snowflake {
	n, err := strconv.ParseUint(id, 10, 64)
	if err != nil {
		return 0
	}
	return snowflake(n)
}

func (s snowflake) time() time.Time { return time.UnixMilli(int64(s>>22) + snowflakeEpoch).UTC() }

func (s snowflake) String() string { return strconv.FormatUint(uint64(s), 10) }

type user struct {
	ID         string `json:"id"`
	Username   string `json:"username"`
	GlobalName string `json:"global_name"`
	Bot        bool   `json:"bot"`
	Member     member `json:"member"`
}

type member struct {
	Nick string `json:"nick"`
	User *user  `json:"user"` // in a reaction
}

func (u user) name() string { return cmp.Or(u.Member.Nick, u.GlobalName, u.Username) }

// A place is a channel, a thread or a private chat.
type place struct {
	ID          string                `json:"id"`
	Guild       string                `json:"guild_id"`
	Parent      string                `json:"parent_id"`
	Name        string                `json:"name"`
	Type        discordgo.ChannelType `json:"type"`
	LastMessage string                `json:"last_message_id"`
}

func (p place) thread() bool { return (&discordgo.Channel{Type: p.Type}).IsThread() }

// forum reports whether p holds only threads, as forums and media channels do.
func (p place) forum() bool {
	return p.Type == discordgo.ChannelTypeGuildForum || p.Type == discordgo.ChannelTypeGuildMedia
}

type role struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Tags struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

// A guild is a server, as GUILD_CREATE describes it.
type guild struct {
	ID          string    `json:"id"`
	Unavailable bool      `json:"unavailable"`
	Joined      time.Time `json:"joined_at"`
	guildLists
}

type guildLists struct {
	Channels []place `json:"channels"`
	Threads  []place `json:"threads"`
	Roles    []role  `json:"roles"`
}

type ready struct {
	SessionID   string  `json:"session_id"`
	ResumeURL   string  `json:"resume_gateway_url"`
	User        user    `json:"user"`
	Guilds      []guild `json:"guilds"`
	Application struct {
		ID string `json:"id"`
	} `json:"application"`
}
