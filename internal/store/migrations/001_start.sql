-- Times are Unix nanoseconds. A conversation is named as in the config.

-- Everything that a platform reported, and what the assistant said.
CREATE TABLE events (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    platform     TEXT    NOT NULL,
    key          TEXT    NOT NULL, -- the same for a redelivery
    edit_of      TEXT,             -- for an edit, the key of its message
    kind         TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    user         TEXT    NOT NULL,
    arrived      INTEGER NOT NULL,
    state        INTEGER NOT NULL, -- 0 done, 1 waits for the gate, 2 waits for agent
    agent        TEXT    NOT NULL DEFAULT '',
    through      INTEGER NOT NULL DEFAULT 0, -- the last seq that agent saw in this message's turn
    verdict      TEXT,             -- JSON
    message      TEXT,             -- JSON
    raw          BLOB
);
CREATE UNIQUE INDEX events_by_key ON events (key, platform);
CREATE INDEX events_by_conversation ON events (conversation, seq);
CREATE INDEX events_edits ON events (edit_of) WHERE edit_of IS NOT NULL;
CREATE INDEX events_unfinished ON events (seq) WHERE state != 0;

-- Each waking of an HTTP agent.
CREATE TABLE turns (
    id           INTEGER PRIMARY KEY,
    key          TEXT    NOT NULL,
    conversation TEXT    NOT NULL,
    agent        TEXT    NOT NULL,
    messages     TEXT    NOT NULL, -- JSON array of seq
    through      INTEGER NOT NULL,
    started      INTEGER NOT NULL,
    finished     INTEGER,
    answer       TEXT,             -- held only until it is posted
    sent         INTEGER NOT NULL DEFAULT 0, -- how many of its pieces are posted
    error        TEXT
);
CREATE INDEX turns_unfinished ON turns (id) WHERE finished IS NULL;

-- The events that the proxied assistant has yet to confirm.
CREATE TABLE feed (
    seq      INTEGER PRIMARY KEY,
    platform TEXT    NOT NULL,
    wake     INTEGER NOT NULL,
    resend   INTEGER NOT NULL -- the seq to deliver in this one's place, or 0
);

-- The owner's corrections. They keep their scene, as they outlive the events.
CREATE TABLE labels (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT    NOT NULL,
    label        TEXT    NOT NULL,
    labelled     INTEGER NOT NULL,
    scene        TEXT    NOT NULL -- JSON array: the history, then the message
);

CREATE TABLE accounts (
    platform TEXT PRIMARY KEY,
    id       TEXT NOT NULL DEFAULT '',
    name     TEXT NOT NULL DEFAULT '',
    handle   TEXT NOT NULL DEFAULT '',
    cursor   TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- Chats that changed their id. Their conversations keep the old name.
CREATE TABLE moves (
    chat   TEXT PRIMARY KEY,
    old_id TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE mutes (
    chat  TEXT PRIMARY KEY,
    until INTEGER NOT NULL
) WITHOUT ROWID;
