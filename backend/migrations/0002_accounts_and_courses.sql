-- A flag is 0 or 1. A secret is stored as its SHA-256.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT UNIQUE, -- in lower case
    login TEXT UNIQUE, -- in lower case
    password_hash TEXT, -- a PHC string; null until the invitation is taken
    is_administrator BIGINT NOT NULL DEFAULT 0,
    may_teach BIGINT NOT NULL DEFAULT 0,
    is_self_made BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    secret TEXT PRIMARY KEY,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    expires_at BIGINT NOT NULL,
    student_view TEXT -- the course that is being viewed as a student
);
CREATE INDEX sessions_by_person ON sessions (person);

CREATE TABLE api_tokens (
    id TEXT PRIMARY KEY,
    secret TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX api_tokens_by_person ON api_tokens (person);

CREATE TABLE links (
    secret TEXT PRIMARY KEY,
    person TEXT REFERENCES people ON DELETE CASCADE, -- null: it creates the first administrator
    issuer TEXT REFERENCES people ON DELETE CASCADE, -- null: an administrator or the operator
    expires_at BIGINT NOT NULL
);
CREATE INDEX links_by_person ON links (person);

CREATE TABLE password_tries (
    subject TEXT PRIMARY KEY, -- SHA-256 of the account, and of where the tries came from
    forgiven_at BIGINT NOT NULL -- each try puts it off
);

CREATE TABLE courses (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    time_zone TEXT NOT NULL,
    join_code TEXT UNIQUE,
    is_archived BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

CREATE TABLE sections (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    name TEXT NOT NULL,
    UNIQUE (course, name)
);

CREATE TABLE members (
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    role TEXT NOT NULL,
    login TEXT,
    lms_id TEXT,
    student_number TEXT,
    is_dropped BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (course, person)
);
CREATE INDEX members_by_person ON members (person);

CREATE TABLE member_sections (
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    section TEXT NOT NULL REFERENCES sections ON DELETE CASCADE,
    PRIMARY KEY (course, person, section),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    exercise TEXT NOT NULL,
    language TEXT NOT NULL,
    revision BIGINT NOT NULL,
    is_current BIGINT NOT NULL,
    source TEXT, -- null: the starter
    bytes BIGINT NOT NULL,
    begun_at BIGINT NOT NULL,
    saved_at BIGINT NOT NULL
);
CREATE INDEX drafts_by_person ON drafts (person, exercise, language, is_current, bytes);

CREATE TABLE progress (
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    exercise TEXT NOT NULL,
    progress TEXT NOT NULL, -- JSON
    PRIMARY KEY (person, exercise)
);

ALTER TABLE runs ADD COLUMN person TEXT REFERENCES people ON DELETE CASCADE;
