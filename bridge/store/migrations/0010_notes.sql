-- The latest version of each note. Paths that differ only in case would be one file on a Mac.
CREATE TABLE notes (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    path       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    title      TEXT NOT NULL,
    version    INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    author     TEXT NOT NULL,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX notes_by_time ON notes (updated_at);

CREATE TABLE note_versions (
    number     INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    version    INTEGER NOT NULL,
    title      TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    author     TEXT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (number, version)
) STRICT;

-- The search index. A row's id is its note's number.
CREATE VIRTUAL TABLE note_terms USING fts5(title, body, content = '', contentless_delete = 1);
