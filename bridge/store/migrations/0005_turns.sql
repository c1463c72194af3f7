-- Agents' turns, and undos. Their trees are in the checkout's vault.
CREATE TABLE turns (
    id      TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    top     TEXT NOT NULL, -- the checkout
    turn    TEXT NOT NULL  -- JSON
) STRICT;

CREATE TABLE worktrees (
    path     TEXT PRIMARY KEY,
    worktree TEXT NOT NULL -- JSON
) STRICT;
