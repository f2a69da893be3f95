-- What each agent has yet to get: the messages that wait for an HTTP agent's
-- answer, and the events that a proxied assistant has not confirmed.
CREATE TABLE deliveries (
    position INTEGER PRIMARY KEY, -- rises in the order of delivery
    platform TEXT    NOT NULL,
    agent    TEXT    NOT NULL, -- empty for the one proxied assistant of format 1
    seq      INTEGER NOT NULL,
    wake     INTEGER NOT NULL,
    carrier  INTEGER NOT NULL DEFAULT 0, -- the event in whose place it is delivered
    overtook INTEGER NOT NULL DEFAULT 0,
    number   INTEGER NOT NULL DEFAULT 0 -- the id that the assistant was given for it
);
INSERT INTO deliveries (position, platform, agent, seq, wake, carrier)
    SELECT seq, platform, '', iif(resend, resend, seq), wake, iif(resend, seq, 0) FROM feed;
INSERT INTO deliveries (platform, agent, seq, wake)
    SELECT platform, agent, seq, 1 FROM events WHERE state != 0 AND state = 2 ORDER BY seq;
DROP TABLE feed;
-- From here on, state 2 is a pass that is held for a person to answer.
UPDATE events SET state = 0 WHERE state != 0 AND state = 2;

-- What is remembered of each proxied assistant's client.
CREATE TABLE clients (
    platform    TEXT    NOT NULL,
    agent       TEXT    NOT NULL,
    last_number INTEGER NOT NULL, -- the last id that it was given
    kinds       TEXT    NOT NULL, -- JSON: the kinds of event that it asked for, or null
    PRIMARY KEY (platform, agent)
) WITHOUT ROWID;

-- The conversations in which someone has told the assistant to be quiet.
CREATE TABLE hushes (
    conversation TEXT PRIMARY KEY,
    until        INTEGER NOT NULL
) WITHOUT ROWID;
