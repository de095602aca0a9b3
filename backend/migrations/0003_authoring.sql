-- An instructor's exercise, or a built-in one that has been frozen.
CREATE TABLE exercises (
    id TEXT PRIMARY KEY,
    course TEXT REFERENCES courses ON DELETE CASCADE, -- null: built in
    title TEXT NOT NULL, -- the draft's, when it was last readable
    draft TEXT NOT NULL, -- JSON: each path's hash
    changed_at BIGINT NOT NULL
);
CREATE INDEX exercises_by_course ON exercises (course);

-- Each content once, however many versions hold it.
CREATE TABLE exercise_files (
    exercise TEXT NOT NULL REFERENCES exercises ON DELETE CASCADE,
    hash TEXT NOT NULL,
    size BIGINT NOT NULL,
    is_frozen BIGINT NOT NULL DEFAULT 0,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (exercise, hash)
);

-- A row never changes.
CREATE TABLE exercise_versions (
    id TEXT PRIMARY KEY, -- EXERCISE@NUMBER
    exercise TEXT NOT NULL REFERENCES exercises ON DELETE CASCADE,
    number BIGINT NOT NULL,
    course TEXT, -- the exercise's
    format BIGINT NOT NULL, -- of `entry` and `files`
    entry TEXT NOT NULL, -- JSON
    files TEXT NOT NULL, -- JSON: each path's hash
    published_at BIGINT NOT NULL,
    UNIQUE (exercise, number)
);
CREATE INDEX exercise_versions_by_course ON exercise_versions (course);

CREATE TABLE lessons (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    place BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    title TEXT NOT NULL,
    markdown TEXT NOT NULL,
    is_shown BIGINT NOT NULL
);
CREATE INDEX lessons_by_course ON lessons (course);

CREATE TABLE lesson_exercises (
    lesson TEXT NOT NULL REFERENCES lessons ON DELETE CASCADE,
    place BIGINT NOT NULL,
    exercise TEXT NOT NULL, -- the course's own, or a built-in one
    PRIMARY KEY (lesson, exercise)
);
CREATE INDEX lesson_exercises_by_exercise ON lesson_exercises (exercise);
