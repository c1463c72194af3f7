CREATE TABLE sessions (
    pane   TEXT PRIMARY KEY, -- JSON, as in asks
    memory TEXT NOT NULL     -- JSON: its queue, and what has been reported
) STRICT;

-- A session goes by its pane's key here. Rows outlast it, so that a late message gets an answer.
CREATE TABLE threads (
    service TEXT NOT NULL,
    chat    INTEGER NOT NULL, -- 0 for direct messages
    session TEXT NOT NULL,
    thread  TEXT NOT NULL,
    PRIMARY KEY (service, chat, session)
) STRICT;

CREATE INDEX threads_by_name ON threads (thread);

-- Which session a reply to a message is for.
CREATE TABLE posts (
    service TEXT NOT NULL,
    message TEXT NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (service, message)
) STRICT;

CREATE INDEX posts_by_session ON posts (session);

-- A notice that will be edited stays until its last edit.
ALTER TABLE notices ADD COLUMN message TEXT;
