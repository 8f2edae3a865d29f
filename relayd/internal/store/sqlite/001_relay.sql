-- +goose Up
CREATE TABLE community (
  relay TEXT NOT NULL PRIMARY KEY,
  name  TEXT NOT NULL
) STRICT;

-- A deleted or replaced event keeps its row without body or address, so that
-- it cannot be published again and its thread stays whole.
CREATE TABLE events (
  seq        INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  pubkey     TEXT NOT NULL,
  kind       INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  audience   TEXT NOT NULL,    -- '', a channel id or a key
  address    TEXT,             -- an author has one event of a kind at an address
  root       TEXT NOT NULL,    -- '' at the top level
  depth      INTEGER NOT NULL,
  body       BLOB              -- the signed event, as it is served
) STRICT;
CREATE INDEX events_by_time ON events (kind, audience, created_at DESC, id) WHERE body IS NOT NULL;
CREATE INDEX events_by_seq ON events (kind, audience, seq) WHERE body IS NOT NULL;
CREATE INDEX events_by_author ON events (pubkey, kind, created_at) WHERE body IS NOT NULL;
CREATE UNIQUE INDEX events_by_address ON events (kind, pubkey, address) WHERE address IS NOT NULL;

-- Single-letter tags but h, for which events.audience stands.
CREATE TABLE tags (
  name  TEXT NOT NULL,
  value TEXT NOT NULL,
  seq   INTEGER NOT NULL,
  PRIMARY KEY (name, value, seq)
) STRICT, WITHOUT ROWID;

-- The rowid is events.seq. The terms arrive cut and folded, so the tokenizer
-- only splits at spaces. The audience is one term, which narrows a search to a
-- channel inside the index.
CREATE VIRTUAL TABLE search USING fts5 (terms, audience, content='', contentless_delete=1, tokenize="ascii tokenchars '-'");

CREATE TABLE audit (
  n      INTEGER PRIMARY KEY,
  at     INTEGER NOT NULL,
  action TEXT NOT NULL,
  actor  TEXT NOT NULL,
  object TEXT NOT NULL,
  detail TEXT NOT NULL,
  hash   BLOB NOT NULL
) STRICT;

CREATE TABLE members (
  pubkey TEXT NOT NULL PRIMARY KEY,
  role   TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE agents (
  pubkey TEXT NOT NULL PRIMARY KEY,
  owner  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE channels (
  id      TEXT NOT NULL PRIMARY KEY,
  name    TEXT NOT NULL,
  about   TEXT NOT NULL,
  type    TEXT NOT NULL,
  private INTEGER NOT NULL
) STRICT;

CREATE TABLE channel_members (
  channel TEXT NOT NULL REFERENCES channels (id),
  pubkey  TEXT NOT NULL,
  role    TEXT NOT NULL,
  PRIMARY KEY (channel, pubkey)
) STRICT, WITHOUT ROWID;

-- The relay-signed lists that are behind the tables above.
CREATE TABLE stale_lists (
  kind    INTEGER NOT NULL,
  channel TEXT NOT NULL,
  PRIMARY KEY (kind, channel)
) STRICT, WITHOUT ROWID;

CREATE TABLE invites (
  hash       TEXT NOT NULL PRIMARY KEY, -- SHA-256 of the code
  created_by TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  max_uses   INTEGER NOT NULL,          -- 0 for no limit
  uses       INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
