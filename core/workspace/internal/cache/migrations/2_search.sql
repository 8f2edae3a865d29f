-- +goose Up

-- Open reads the rows of earlier_events into the tables below, and drops it.
-- The workspace moves drafts and outbox to a file of their own.
DROP INDEX events_listed;
DROP INDEX events_thread;
DROP INDEX events_target;
DROP INDEX events_unread;
ALTER TABLE events RENAME TO earlier_events;

-- What was said in channels. Every column but unread is read from the event.
CREATE TABLE events (
    n       INTEGER PRIMARY KEY, -- at, or the next free number; it orders search results
    id      TEXT NOT NULL UNIQUE,
    kind    INTEGER NOT NULL,
    author  TEXT NOT NULL,
    channel TEXT NOT NULL,
    at      INTEGER NOT NULL,    -- microseconds
    listed  INTEGER NOT NULL,    -- in its channel's timeline: 1 a message, 2 a note of the relay's
    root    TEXT NOT NULL,       -- of a reply's thread, or ''
    target  TEXT NOT NULL,       -- what an event that is no message is about, or ''
    concern INTEGER NOT NULL,    -- 1 the member's own message, 2 addressed to the member
    unread  INTEGER NOT NULL,    -- 0 read, 1 unread, 2 an unread mention, -1 any other unread reply
    event   TEXT NOT NULL
);
CREATE INDEX events_listed ON events (channel, at, id) WHERE listed > 0;
CREATE INDEX events_thread ON events (root, at, id) WHERE root != '';
CREATE INDEX events_target ON events (target) WHERE target != '';
CREATE INDEX events_unread ON events (channel, unread, at, listed) WHERE unread > 0;
CREATE INDEX events_concern ON events (concern, kind, at) WHERE concern > 0;
CREATE INDEX events_canvas ON events (channel, at) WHERE kind = 40100;
CREATE INDEX events_turn ON events (at) WHERE kind = 47700;

-- The present text of each message and canvas, as terms, under its n.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'");
-- +goose StatementBegin
CREATE TRIGGER events_unsearch AFTER DELETE ON events BEGIN
    DELETE FROM search WHERE rowid = old.n;
END;
-- +goose StatementEnd

-- How far each channel and thread has been read, in microseconds.
CREATE TABLE marks (
    context TEXT PRIMARY KEY, -- a channel, or 'thread:' and a root
    at      INTEGER NOT NULL,
    floor   INTEGER NOT NULL  -- what arrives dated up to here is read already
);
-- The changes that this device has made to marks, and how many of them the relay has.
ALTER TABLE community ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE community ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;

-- Who is in each encrypted conversation, as a JSON list.
CREATE TABLE conversations (
    channel TEXT PRIMARY KEY,
    people  TEXT NOT NULL
);

ALTER TABLE directory RENAME COLUMN channel TO identifier;

-- More kinds are copied now, so every stream is read again.
UPDATE streams SET seq = 0, time = 0;
