CREATE TABLE jobs (
    name       TEXT PRIMARY KEY,
    schedule   TEXT NOT NULL,
    is_paused  INTEGER NOT NULL,
    checked_at INTEGER NOT NULL -- every run up to here has been started or reported
) STRICT;

CREATE TABLE runs (
    id   TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    run  TEXT NOT NULL -- JSON, as in the run's folder
) STRICT;

CREATE INDEX runs_by_name ON runs (name);

-- Alarms that a service has still to be sent.
CREATE TABLE notices (
    key     TEXT NOT NULL,
    service TEXT NOT NULL,
    card    TEXT NOT NULL,
    PRIMARY KEY (key, service)
) STRICT;
