-- The cards that the page has shown, in their order.
CREATE TABLE page_cards (
    key       TEXT PRIMARY KEY,
    topic     TEXT,
    at        INTEGER NOT NULL, -- when it was first shown
    is_unread INTEGER NOT NULL,
    card      TEXT NOT NULL     -- JSON
) STRICT;
CREATE INDEX page_cards_by_topic ON page_cards (topic);

-- The page's latest requests, so that one that is sent again is carried out once.
CREATE TABLE page_requests (
    id       TEXT PRIMARY KEY,
    response TEXT -- JSON, once there is one
) STRICT;

-- The browsers that have opened the page. Each has an address of its own.
CREATE TABLE devices (
    id           TEXT PRIMARY KEY,
    secret       TEXT NOT NULL,
    name         TEXT NOT NULL,
    seen_at      INTEGER NOT NULL,
    subscription TEXT -- JSON, as the browser gives it for Web Push
) STRICT;
