-- +goose Up

-- Mentions older than this Unix time are history, not work.
CREATE TABLE beginning (at INTEGER NOT NULL);

CREATE TABLE cursors (
    channel  TEXT PRIMARY KEY,
    seq      INTEGER NOT NULL,
    time     INTEGER NOT NULL,
    complete INTEGER NOT NULL
);

-- A row outlives its turn, so that a mention heard twice runs once.
CREATE TABLE mentions (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    channel  TEXT NOT NULL,
    asker    TEXT NOT NULL,
    state    TEXT NOT NULL,
    receipt  TEXT NOT NULL DEFAULT '{}' -- so far, for the report of a crash
);
CREATE INDEX mentions_by_state ON mentions (state, position);

CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    event    TEXT NOT NULL,
    refusal  TEXT NOT NULL DEFAULT ''
);
