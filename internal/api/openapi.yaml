openapi: 3.0.3
info:
  title: gatebot's verdict API
  version: "1"
  description: >-
    Send every message of a chat, in order, and wake the agent for those that pass.
    If a call fails or times out, let the message through.
  license: { name: MIT }
security:
  - key: []

paths:
  /v1/messages:
    post:
      operationId: judgeMessage
      summary: Get the verdict on a message, or store one of the assistant's
      description: >-
        The same chat and id gets the same answer, whatever the rest of the body.
        Under the config's `wait`, the call lasts until the verdict is settled.
      parameters:
        - name: Prefer
          in: header
          description: With `respond-async`, a held message gets 202 at once.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Message" }
            example: { chat: whatsapp/family, id: "7", sender: Lera, text: "and in a fan oven?", reply_to: "6" }
      responses:
        "200":
          description: The verdict.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Verdict" }
        "202":
          description: The message is held for a person to answer. Send it again without `Prefer` to wait for its verdict.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Held" }
        "204":
          description: The message is the assistant's own, and has no verdict.
        "400": { $ref: "#/components/responses/BadBody" }
        "401": { $ref: "#/components/responses/BadKey" }
        "409":
          description: One of the assistant's own messages has that id.
          content: &problem
            application/json:
              schema: { $ref: "#/components/schemas/Problem" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/declines:
    post:
      operationId: reportDecline
      summary: Report that the agent chose to say nothing to a guess
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [chat, id]
              properties:
                chat: { $ref: "#/components/schemas/Name" }
                id: { $ref: "#/components/schemas/ID" }
      responses:
        "204":
          description: The decline is stored. A repeat changes nothing.
        "400": { $ref: "#/components/responses/BadBody" }
        "401": { $ref: "#/components/responses/BadKey" }
        "404":
          description: No message has that chat and id.
          content: *problem
        "409":
          description: The message has not passed.
          content: *problem
        "413": { $ref: "#/components/responses/TooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/openapi.yaml:
    get:
      operationId: describe
      summary: Get this file
      security: []
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}

components:
  securitySchemes:
    key: { type: http, scheme: bearer, description: The config's `api.key`. }

  responses:
    BadBody:
      description: The body is malformed. The error names the field, and nothing is stored.
      content: *problem
    BadKey:
      description: The key is missing or wrong.
      content: *problem
    TooLarge:
      description: The body is over 256 KiB.
      content: *problem
    Unavailable:
      description: gatebot is stopping or overloaded, or has lost the message.
      content: *problem

  schemas:
    Name: { type: string, minLength: 1, maxLength: 512, description: At most 512 bytes and no control characters. }
    ID:
      oneOf:
        - { $ref: "#/components/schemas/Name" }
        - { type: integer }

    Message:
      type: object
      description: One line of the transcript format. It needs `text` or `media`, and unknown fields are ignored.
      required: [chat]
      properties:
        chat:
          allOf: [{ $ref: "#/components/schemas/Name" }]
          description: The caller's name for the chat, which the config knows as `api:<chat>`.
        id:
          allOf: [{ $ref: "#/components/schemas/ID" }]
          description: Unique within the chat. Without it, gatebot makes one up.
        time:
          description: RFC 3339 or Unix time. The default is now.
          oneOf: [{ type: string }, { type: number }]
        sender: { type: string, description: The name. }
        sender_id: { type: string, description: The same for one person across chats. The default is the name. }
        handle: { type: string, description: The sender's username. }
        role: { type: string, enum: [assistant, bot], description: Absent for a person. }
        agent: { type: string, description: The agent that wrote a message of the assistant's. }
        text: { type: string }
        transcript: { type: string, description: What a voice note says. }
        media: { type: string, description: "photo, video, voice, sticker, gif or file; several with spaces between." }
        album: { type: string, description: Shared by messages that were sent as one. }
        reply_to: { $ref: "#/components/schemas/ID" }
        tagged: { type: boolean, description: Whether it tags the assistant. The default is read from the text. }
        mentions: { type: array, items: { type: string }, description: The others that it tags. The default is read from the text. }
        private: { type: boolean }
        forwarded: { type: boolean }
        guild: { type: string, description: A wider chat whose settings also apply. }
        edited: { type: string, description: When the message was changed. Each edit gets a verdict of its own. }

    Verdict:
      type: object
      required: [chat, id, action, reason, agent]
      properties:
        chat: { type: string }
        id: { type: string }
        action: { type: string, enum: [forward, route, drop] }
        reason: { type: string, description: "The rule that decided, such as `direct`, `needs-reply` or `hush`." }
        agent: { type: string, description: Who is to get the message. It is empty for a drop. }
        picked_by: { type: string, description: "What chose the agent, if it is not the default." }
        p_reply: { type: number, minimum: 0, maximum: 1 }
        label: { type: string, enum: [quick_fact, agent_team, not_for_bot] }
        subject: { type: string, description: The agent whose subject fits. }
        p_subject: { type: number, minimum: 0, maximum: 1 }
        model: { type: string }
        rubric: { type: string }
        cause: { type: string, description: Why there was no decision. }
        guess: { type: boolean, description: "On a pass: nobody addressed the assistant, so the agent may decline." }
        context:
          type: array
          description: "On a pass: what the agent has not been shown of the chat's last 50 messages, oldest first."
          items: { $ref: "#/components/schemas/ContextLine" }

    ContextLine:
      type: object
      required: [id, time, text]
      properties:
        id: { type: string }
        time: { type: string, format: date-time }
        sender: { type: string }
        sender_id: { type: string }
        role: { type: string, enum: [assistant, bot] }
        agent: { type: string, description: The other agent that wrote it or was woken for it. }
        text: { type: string }
        transcript: { type: string }
        media: { type: string }
        reply_to: { type: string }
        forwarded: { type: boolean }

    Held:
      type: object
      required: [chat, id, held_until]
      properties:
        chat: { type: string }
        id: { type: string }
        held_until: { type: string, format: date-time, description: When the verdict is settled at the latest. }

    Problem:
      type: object
      required: [error]
      properties:
        error: { type: string }
