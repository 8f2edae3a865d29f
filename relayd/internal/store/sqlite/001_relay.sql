-- +goose Up
CREATE TABLE community (
  relay TEXT NOT NULL PRIMARY KEY,
  name  TEXT NOT NULL,
  icon  TEXT NOT NULL,
  owner TEXT NOT NULL -- as last configured, which a transfer since then overrides
) STRICT;

-- A deleted or replaced event keeps its row without body or address, so that
-- it cannot be published again and its thread stays whole.
CREATE TABLE events (
  seq        INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  pubkey     TEXT NOT NULL,
  kind       INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  audience   TEXT NOT NULL,    -- '', 'managers', 'nobody', a channel id or a key
  address    TEXT,             -- an author has one event of a kind at an address
  root       TEXT NOT NULL,    -- '' at the top level
  depth      INTEGER NOT NULL,
  buried     INTEGER NOT NULL, -- a reply that only its thread shows
  body       BLOB              -- the signed event, as it is served
) STRICT;
CREATE INDEX events_by_time ON events (kind, audience, created_at DESC, id) WHERE body IS NOT NULL;
CREATE INDEX events_by_seq ON events (kind, audience, seq) WHERE body IS NOT NULL;
CREATE INDEX events_by_author ON events (pubkey, kind, created_at) WHERE body IS NOT NULL;
CREATE INDEX events_by_root ON events (root, created_at, id) WHERE body IS NOT NULL AND root != '';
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

CREATE TABLE files (
  hash     TEXT NOT NULL PRIMARY KEY,
  size     INTEGER NOT NULL,
  type     TEXT NOT NULL,
  ext      TEXT NOT NULL,
  dim      TEXT NOT NULL,
  blurhash TEXT NOT NULL, -- '' if there is no thumbnail
  seconds  REAL NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE uploads (
  hash    TEXT NOT NULL REFERENCES files (hash),
  pubkey  TEXT NOT NULL,
  account TEXT NOT NULL, -- the uploader, or its owner
  PRIMARY KEY (hash, pubkey)
) STRICT, WITHOUT ROWID;

-- A relay has many addresses. A message may link to a file by any at which it was uploaded.
CREATE TABLE file_origins (
  hash   TEXT NOT NULL,
  origin TEXT NOT NULL,
  PRIMARY KEY (hash, origin)
) STRICT, WITHOUT ROWID;

CREATE TABLE file_usage (
  account TEXT NOT NULL PRIMARY KEY, -- '' for the whole community
  bytes   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The events that share a file with their audience, for as long as they have a body.
CREATE TABLE carriers (
  hash TEXT NOT NULL,
  seq  INTEGER NOT NULL,
  PRIMARY KEY (hash, seq)
) STRICT, WITHOUT ROWID;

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
  pubkey   TEXT NOT NULL PRIMARY KEY,
  role     TEXT NOT NULL,
  added_by TEXT NOT NULL,
  added_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE people (
  pubkey        TEXT NOT NULL PRIMARY KEY,
  add_policy    TEXT NOT NULL,
  archived      INTEGER NOT NULL,
  banned_until  INTEGER NOT NULL,
  ban_reason    TEXT NOT NULL,
  muted_until   INTEGER NOT NULL,
  mute_reason   TEXT NOT NULL,
  restrained_by TEXT NOT NULL,
  restrained_at INTEGER NOT NULL,
  owner         TEXT NOT NULL,
  scopes        TEXT NOT NULL, -- a JSON list, or null for all
  withdrawn     INTEGER NOT NULL,
  tier          TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- NIP-05 addresses, which belong to the first who claims them.
CREATE TABLE handles (
  handle TEXT NOT NULL PRIMARY KEY,
  pubkey TEXT NOT NULL UNIQUE
) STRICT, WITHOUT ROWID;

CREATE TABLE channels (
  id        TEXT NOT NULL PRIMARY KEY,
  name      TEXT NOT NULL,
  about     TEXT NOT NULL,
  type      TEXT NOT NULL,
  private   INTEGER NOT NULL,
  topic     TEXT NOT NULL,
  purpose   TEXT NOT NULL,
  archived  INTEGER NOT NULL,
  ttl       INTEGER NOT NULL,
  read_only INTEGER NOT NULL,
  auto_join INTEGER NOT NULL,
  deleted   INTEGER NOT NULL
) STRICT;

CREATE TABLE channel_members (
  channel TEXT NOT NULL REFERENCES channels (id),
  pubkey  TEXT NOT NULL,
  role    TEXT NOT NULL,
  PRIMARY KEY (channel, pubkey)
) STRICT, WITHOUT ROWID;

CREATE TABLE dms (
  people  TEXT NOT NULL PRIMARY KEY, -- their keys in order, as a JSON list
  channel TEXT NOT NULL REFERENCES channels (id)
) STRICT;

CREATE TABLE hidden_dms (
  pubkey  TEXT NOT NULL,
  channel TEXT NOT NULL,
  PRIMARY KEY (pubkey, channel)
) STRICT, WITHOUT ROWID;

CREATE TABLE pins (
  channel TEXT NOT NULL,
  id      TEXT NOT NULL,
  seq     INTEGER NOT NULL, -- of the request to pin
  PRIMARY KEY (channel, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE reports (
  seq        INTEGER PRIMARY KEY,
  channel    TEXT NOT NULL,
  status     TEXT NOT NULL,
  resolution INTEGER -- its seq
) STRICT;
CREATE INDEX reports_by_status ON reports (status, seq);

-- The events with which moderators have acted, and on whom.
CREATE TABLE moderation (
  seq    INTEGER PRIMARY KEY,
  person TEXT NOT NULL
) STRICT;

-- What the relay must do later, by the kind of event that it concerns.
CREATE TABLE timers (
  kind    INTEGER NOT NULL,
  subject TEXT NOT NULL,
  due     INTEGER NOT NULL,
  PRIMARY KEY (kind, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX timers_by_due ON timers (due);

CREATE TABLE invites (
  hash       TEXT NOT NULL PRIMARY KEY, -- SHA-256 of the code
  created_by TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  max_uses   INTEGER NOT NULL,          -- 0 for no limit
  uses       INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
