-- +goose Up

CREATE TABLE outbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    event    TEXT NOT NULL,
    refusal  TEXT NOT NULL DEFAULT ''
);

CREATE TABLE drafts (
    channel TEXT NOT NULL,
    root    TEXT NOT NULL, -- of a thread, or ''; for a canvas, 'canvas:' and the revision that was edited
    text    TEXT NOT NULL,
    PRIMARY KEY (channel, root)
);

-- The files of drafts.
CREATE TABLE attachments (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    channel  TEXT NOT NULL,
    root     TEXT NOT NULL,
    name     TEXT NOT NULL,
    file     TEXT NOT NULL, -- the relay's answer; it has no URL until then
    path     TEXT NOT NULL, -- of what is still to be uploaded,
    data     BLOB           -- or that itself
);

-- Messages to be sent later.
CREATE TABLE scheduled (
    id    TEXT PRIMARY KEY,
    due   INTEGER NOT NULL, -- Unix time
    event TEXT NOT NULL     -- unsigned
);

-- One row: the names under which this device publishes its read state.
CREATE TABLE device (
    slot TEXT NOT NULL,
    id   TEXT NOT NULL
);
INSERT INTO device VALUES (lower(hex(randomblob(16))), lower(hex(randomblob(16))));
