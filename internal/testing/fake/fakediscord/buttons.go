package fakediscord

// Press has someone press a button under a message.
func (s *Server) Press(from User, messageID, button string) {
	s.mu.Lock()
	defer s.unlock()
	id, member, message := s.newID(), from.member(), s.messages[messageID]
	channel := message["channel_id"].(string)
	member["permissions"] = "309237763136"
	s.dispatch("INTERACTION_CREATE", s.located(channel, Object{
		"id": id, "application_id": BotID, "type": 3, "token": "interaction-" + id, "version": 1, "context": 0,
		"member": member, "channel": s.channels[channel].object(), "locale": "en-US", "app_permissions": "309237763136",
		"entitlements": []Object{}, "authorizing_integration_owners": Object{"0": GuildID}, "attachment_size_limit": 10 << 20,
		"message": message, "data": Object{"custom_id": button, "component_type": 2},
	}))
}
