-- +goose Up

-- What was said in channels. Every column but unread is read from the event.
CREATE TABLE events (
    id      TEXT NOT NULL UNIQUE,
    kind    INTEGER NOT NULL,
    author  TEXT NOT NULL,
    channel TEXT NOT NULL,
    at      INTEGER NOT NULL, -- microseconds
    listed  INTEGER NOT NULL, -- 1 for a message in its channel's timeline
    root    TEXT NOT NULL,    -- of a reply's thread, or ''
    target  TEXT NOT NULL,    -- what an event that is no message is about, or ''
    unread  INTEGER NOT NULL, -- 0 read, 1 unread, 2 an unread mention
    event   TEXT NOT NULL
);
CREATE INDEX events_listed ON events (channel, at, id) WHERE listed = 1;
CREATE INDEX events_thread ON events (root, at, id) WHERE root != '';
CREATE INDEX events_target ON events (target) WHERE target != '';
CREATE INDEX events_unread ON events (channel, unread, at) WHERE unread > 0;

-- The newest version of each profile, channel description and member list.
CREATE TABLE directory (
    kind       INTEGER NOT NULL,
    author     TEXT NOT NULL,
    channel    TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    id         TEXT NOT NULL,
    event      TEXT NOT NULL,
    PRIMARY KEY (kind, author, channel)
);

-- How far each channel has been copied. The community's own stream is ''.
CREATE TABLE streams (
    channel  TEXT PRIMARY KEY,
    seq      INTEGER NOT NULL DEFAULT 0,
    time     INTEGER NOT NULL DEFAULT 0,
    complete INTEGER NOT NULL DEFAULT 0
);

-- One row.
CREATE TABLE community (
    since INTEGER NOT NULL, -- microseconds; what was said earlier is not unread
    info  TEXT NOT NULL     -- what the relay last said of itself
);
INSERT INTO community VALUES (CAST(unixepoch('subsec') * 1000000 AS INTEGER), '{}');

-- These two hold the user's own work, which the relay does not have.
CREATE TABLE drafts (
    channel TEXT NOT NULL,
    root    TEXT NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (channel, root)
);
CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    event    TEXT NOT NULL,
    refusal  TEXT NOT NULL DEFAULT ''
);
