-- The ids of users and chats are text, since not every service numbers them. An empty id is none.

ALTER TABLE decisions ADD COLUMN user_id TEXT NOT NULL DEFAULT '';
UPDATE decisions SET user_id = CAST(user AS TEXT);
ALTER TABLE decisions DROP COLUMN user;
ALTER TABLE decisions RENAME COLUMN user_id TO user;

ALTER TABLE pairings RENAME TO numbered_pairings;
CREATE TABLE pairings (
    service TEXT NOT NULL,
    user    TEXT NOT NULL,
    chat    TEXT NOT NULL,
    PRIMARY KEY (service, user)
) STRICT;
INSERT INTO pairings (service, user, chat)
    SELECT service, iif(user = 0, '', CAST(user AS TEXT)), iif(chat = 0, '', CAST(chat AS TEXT))
    FROM numbered_pairings ORDER BY rowid;
DROP TABLE numbered_pairings;

ALTER TABLE threads RENAME TO numbered_threads;
CREATE TABLE threads (
    service TEXT NOT NULL,
    chat    TEXT NOT NULL, -- empty for direct messages
    session TEXT NOT NULL,
    thread  TEXT NOT NULL,
    PRIMARY KEY (service, chat, session)
) STRICT;
INSERT INTO threads (service, chat, session, thread)
    SELECT service, iif(chat = 0, '', CAST(chat AS TEXT)), session, thread
    FROM numbered_threads ORDER BY rowid;
DROP TABLE numbered_threads;
CREATE INDEX threads_by_name ON threads (thread);

-- A queued message names its sender in the same way as an offer does.
UPDATE sessions SET memory = json_set(memory, '$.queue', json((
    SELECT json_group_array(json_set(
        json_remove(value, '$.service', '$.user', '$.name'),
        '$.author',
        json_object(
            'service', value ->> 'service',
            'user', CAST(coalesce(value ->> 'user', 0) AS TEXT),
            'name', coalesce(value ->> 'name', ''))))
    FROM (SELECT value FROM json_each(sessions.memory, '$.queue') ORDER BY key))));
UPDATE sessions SET memory = json_set(
    json_remove(memory, '$.work'), '$.turn', coalesce(memory ->> 'work', 'none'));
ALTER TABLE sessions RENAME COLUMN memory TO saved;

-- An ask or an audit entry that belongs to no pane has JSON's null in place of an invented one.
UPDATE asks SET pane = 'null' WHERE pane ->> 'socket' LIKE 'outside tmux %';

-- JSON, for a card of choices: its commands, and who has asked for it where.
ALTER TABLE asks ADD COLUMN offer TEXT;

-- JSON: where in the chat the notice is posted.
ALTER TABLE notices ADD COLUMN place TEXT NOT NULL DEFAULT '"own"';

ALTER TABLE turns RENAME COLUMN top TO checkout_root;
UPDATE turns SET turn = json_set(
    json_remove(turn, '$.top', '$.company', '$.untold'),
    '$.checkout_root', turn ->> 'top',
    '$.concurrent_sessions', json(coalesce(turn -> 'company', '[]')),
    '$.note_for_agent', turn ->> 'untold');
