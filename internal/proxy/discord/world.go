package discord

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bwmarrin/discordgo"

	"gatebot/internal/platform/discordapi"
)

// A world is what Discord's session has told us, kept up to date, so that an
// assistant that connects later can be greeted as Discord would greet it.
type world struct {
	ready  object
	guilds map[string]*guild // nil for one that is unavailable
	// awaited has the servers yet to be described. loaded closes when none is left.
	awaited map[string]bool
	loaded  chan struct{}
}

type guild struct {
	fields object
	lists  map[string]map[string]json.RawMessage // by field, then by id
}

// listIDs has the lists that change an item at a time, and the path to an item's id.
var listIDs = map[string][]string{
	"channels": {"id"}, "threads": {"id"}, "roles": {"id"}, "stage_instances": {"id"}, "guild_scheduled_events": {"id"},
	"members": {"user", "id"}, "presences": {"user", "id"}, "voice_states": {"user_id"}, "soundboard_sounds": {"sound_id"},
}

// listOf names the list that a kind of event changes, less its last word.
// Archived threads stay listed, as waiting messages may be in them.
var listOf = map[string]string{
	"CHANNEL": "channels", "THREAD": "threads", "GUILD_ROLE": "roles", "STAGE_INSTANCE": "stage_instances",
	"GUILD_SCHEDULED_EVENT": "guild_scheduled_events", "GUILD_MEMBER": "members", "PRESENCE": "presences",
	"VOICE_STATE": "voice_states", "GUILD_SOUNDBOARD_SOUND": "soundboard_sounds",
}

func newWorld(ready []byte) *world {
	w := &world{ready: parseObject(ready), guilds: map[string]*guild{}, awaited: map[string]bool{}, loaded: make(chan struct{})}
	for _, g := range w.ready.list("guilds") {
		id := parseObject(g).text("id")
		w.guilds[id], w.awaited[id] = nil, true
	}
	if len(w.awaited) == 0 {
		close(w.loaded)
	}
	return w
}

func (w *world) apply(kind string, e object) {
	id := cmp.Or(e.text("guild_id"), e.text("id"))
	switch g := w.guilds[id]; {
	case kind == "USER_UPDATE":
		w.ready["user"] = marshal(e)
	case kind == "GUILD_CREATE" || kind == "GUILD_DELETE":
		w.replace(id, kind == "GUILD_CREATE", e)
	case g != nil:
		g.apply(kind, e)
	}
}

func (w *world) replace(id string, present bool, e object) {
	switch {
	case e.is("unavailable"):
		w.guilds[id] = nil
	case present:
		w.guilds[id] = &guild{fields: object{}, lists: map[string]map[string]json.RawMessage{}}
		w.guilds[id].update(e)
	default:
		delete(w.guilds, id)
	}
	if w.awaited[id] {
		if delete(w.awaited, id); len(w.awaited) == 0 {
			close(w.loaded)
		}
	}
}

func (g *guild) apply(kind string, e object) {
	switch kind {
	case "GUILD_UPDATE", "GUILD_EMOJIS_UPDATE", "GUILD_STICKERS_UPDATE":
		g.update(e)
		return
	case "THREAD_LIST_SYNC":
		g.putAll("threads", e.list("threads"))
		return
	case "GUILD_MEMBER_ADD":
		g.count(1)
	case "GUILD_MEMBER_REMOVE":
		g.count(-1)
	}
	cut := max(strings.LastIndexByte(kind, '_'), 0)
	list, verb := listOf[kind[:cut]], kind[cut:]
	if list == "" {
		return
	}
	if e.has("role") {
		e = parseObject(e["role"])
	}
	switch id := cmp.Or(e.text(listIDs[list]...), e.text("role_id")); {
	case id == "": // it names no single item, like CHANNEL_INFO
	case verb == "_DELETE", verb == "_REMOVE",
		list == "voice_states" && !e.has("channel_id"), list == "presences" && e.text("status") == "offline":
		delete(g.lists[list], id)
	case list == "members": // their updates leave fields out
		member := parseObject(g.lists[list][id])
		maps.Copy(member, e)
		g.put(list, id, marshal(member))
	default:
		g.put(list, id, marshal(e))
	}
}

// update replaces the fields and lists that e has.
func (g *guild) update(e object) {
	for field, value := range e {
		if listIDs[field] == nil {
			g.fields[field] = value
			continue
		}
		g.lists[field] = map[string]json.RawMessage{}
		g.putAll(field, e.list(field))
	}
}

func (g *guild) putAll(list string, items []json.RawMessage) {
	for _, item := range items {
		g.put(list, parseObject(item).text(listIDs[list]...), item)
	}
}

func (g *guild) put(list, id string, item json.RawMessage) {
	if g.lists[list] == nil {
		g.lists[list] = map[string]json.RawMessage{}
	}
	g.lists[list][id] = item
}

func (g *guild) count(joined int) {
	if n, err := strconv.Atoi(string(g.fields["member_count"])); err == nil {
		g.fields["member_count"] = marshal(n + joined)
	}
}

// greeting returns a new session's READY, less its own fields, and its GUILD_CREATEs.
func (w *world) greeting(intents discordapi.Intents) (ready object, guilds []json.RawMessage) {
	listed := []map[string]any{}
	for _, id := range slices.Sorted(maps.Keys(w.guilds)) {
		listed = append(listed, map[string]any{"id": id, "unavailable": true})
		if g := w.guilds[id]; g != nil && intents&discordgo.IntentGuilds != 0 {
			guilds = append(guilds, g.describe(intents))
		}
	}
	ready = maps.Clone(w.ready)
	ready["guilds"] = marshal(listed)
	return ready, guilds
}

func (g *guild) describe(intents discordapi.Intents) json.RawMessage {
	o := maps.Clone(g.fields)
	// Without this, clients take it for a server that the bot has just joined.
	o["unavailable"] = marshal(false)
	for field, byID := range g.lists {
		items := make([]json.RawMessage, 0, len(byID))
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			items = append(items, byID[id])
		}
		o[field] = marshal(items)
	}
	if intents&discordgo.IntentGuildPresences == 0 {
		o["presences"] = emptyList
	}
	if intents&discordgo.IntentGuildVoiceStates == 0 {
		o["voice_states"] = emptyList
	}
	return marshal(o)
}
