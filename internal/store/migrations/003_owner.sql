-- What the owner has set on the page or with calibrate --apply. The chat '' is all chats.
CREATE TABLE modes (
    chat TEXT PRIMARY KEY,
    mode TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE thresholds (
    chat        TEXT NOT NULL,
    model       TEXT NOT NULL,
    reply       REAL NOT NULL,
    not_for_bot REAL, -- NULL leaves it as it is
    PRIMARY KEY (chat, model)
) WITHOUT ROWID;

-- The agent that should have had the message, where the owner has said.
ALTER TABLE labels ADD COLUMN agent TEXT NOT NULL DEFAULT '';

-- Format 1 noted a failure only in its turn.
UPDATE events SET verdict = json_set(verdict, '$.outcome', 'failed')
    WHERE seq IN (SELECT value FROM turns, json_each(iif(json_valid(messages), messages, '[]')) WHERE error IS NOT NULL)
    AND seq NOT IN (SELECT seq FROM deliveries) AND agent = '' AND json_valid(verdict);

-- Messages that count alike in the page's activity share a class. The index
-- repeats the view's words exactly, so that counting reads no event. Most are
-- plain chatter, which is told without parsing.
CREATE VIEW classified AS SELECT arrived, conversation, CASE
    WHEN instr(verdict, '{"action":"drop","reason":"no-reply-needed",') = 1 AND edit_of IS NULL THEN '-'
    WHEN json_valid(verdict) THEN (edit_of IS NOT NULL) || (agent != '') || (kind = 'deleted') || json_extract(verdict,
        '$.action', '$.reason', '$.joined', '$.outcome', '$.hushed', '$.shadow.action', '$.shadow.reason', '$.shadow.joined')
    END AS class FROM events WHERE state = 0 AND verdict IS NOT NULL;
CREATE INDEX events_by_class ON events (CASE
    WHEN instr(verdict, '{"action":"drop","reason":"no-reply-needed",') = 1 AND edit_of IS NULL THEN '-'
    WHEN json_valid(verdict) THEN (edit_of IS NOT NULL) || (agent != '') || (kind = 'deleted') || json_extract(verdict,
        '$.action', '$.reason', '$.joined', '$.outcome', '$.hushed', '$.shadow.action', '$.shadow.reason', '$.shadow.joined')
    END, arrived, conversation) WHERE state = 0 AND verdict IS NOT NULL;
CREATE INDEX turns_by_start ON turns (started, conversation);
