-- Times are seconds since 1970. All screen text is masked before it gets here.

CREATE TABLE asks (
    key        TEXT PRIMARY KEY,
    pane       TEXT NOT NULL, -- JSON: host, socket, server and pane
    stage      TEXT NOT NULL, -- open, paused, delivering, pressed or closed
    digest     TEXT NOT NULL, -- SHA-256 of the screen
    card       TEXT NOT NULL, -- JSON: what every service should show
    opened_at  INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE INDEX asks_by_stage ON asks (stage, updated_at);

-- A row is written before each key. Without an outcome, its last key may not have been sent.
CREATE TABLE decisions (
    id         TEXT PRIMARY KEY, -- the card's one-use id
    ask        TEXT NOT NULL REFERENCES asks (key) ON DELETE CASCADE,
    service    TEXT NOT NULL,
    user       INTEGER NOT NULL,
    name       TEXT NOT NULL,
    answer     TEXT NOT NULL,
    keys       TEXT NOT NULL,
    outcome    TEXT,
    decided_at INTEGER NOT NULL
) STRICT;

CREATE INDEX decisions_by_ask ON decisions (ask);

-- Chat messages that may still need an edit.
CREATE TABLE messages (
    ask     TEXT NOT NULL REFERENCES asks (key) ON DELETE CASCADE,
    service TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (ask, service)
) STRICT;

CREATE TABLE pairings (
    service TEXT NOT NULL,
    user    INTEGER NOT NULL,
    chat    INTEGER NOT NULL,
    PRIMARY KEY (service, user)
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
