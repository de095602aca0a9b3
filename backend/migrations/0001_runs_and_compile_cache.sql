-- The SQL here and in the queries is what SQLite and PostgreSQL share. Times are milliseconds since 1970, UTC.
-- A released migration never changes: add another.

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    exercise TEXT NOT NULL,
    language TEXT NOT NULL,
    source TEXT NOT NULL,
    report TEXT NOT NULL -- JSON, with its own version
);
CREATE INDEX runs_by_age ON runs (created_at, id, bytes);

CREATE TABLE compile_cache (
    id TEXT PRIMARY KEY, -- SHA-256 of the compiler's version, its flags and the source
    used_at BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    compiled TEXT NOT NULL -- JSON
);
CREATE INDEX compile_cache_by_age ON compile_cache (used_at, id, bytes);
