-- What is remembered of each job between its runs: its alarm, its next expected run and its snooze.
CREATE TABLE monitors (
    job     TEXT PRIMARY KEY, -- the job's name, or the digest of an unnamed job's command
    monitor TEXT NOT NULL     -- JSON
) STRICT;
