ALTER TABLE asks ADD COLUMN folder TEXT NOT NULL DEFAULT '';
ALTER TABLE asks ADD COLUMN channel TEXT NOT NULL DEFAULT 'screen'; -- or hook, protocol or mcp
ALTER TABLE asks ADD COLUMN options TEXT NOT NULL DEFAULT '[]';     -- JSON: a closed card has none

-- The rules that cards have made.
CREATE TABLE grants (
    id           TEXT PRIMARY KEY,
    rule         TEXT NOT NULL, -- JSON
    conversation TEXT,          -- the agent's own id for the session that it is limited to
    granted_at   INTEGER NOT NULL
) STRICT;
