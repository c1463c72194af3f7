-- The pipelines of focus mode, in the order of their starts.
CREATE TABLE pipelines (
    id       TEXT PRIMARY KEY,
    pipeline TEXT NOT NULL -- JSON
) STRICT;
