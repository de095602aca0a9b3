-- No grade is stored: one function computes each from these facts.

CREATE TABLE grading_policies (
    course TEXT PRIMARY KEY REFERENCES courses ON DELETE CASCADE,
    late_days BIGINT NOT NULL
);

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    title TEXT NOT NULL,
    instructions TEXT NOT NULL,
    is_published BIGINT NOT NULL,
    is_released BIGINT NOT NULL DEFAULT 0,
    opens_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    closes_at BIGINT,
    rules TEXT NOT NULL -- JSON
);
CREATE INDEX assignments_by_course ON assignments (course);

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    place BIGINT NOT NULL,
    version TEXT NOT NULL REFERENCES exercise_versions,
    terms TEXT NOT NULL -- JSON
);
CREATE INDEX items_by_course ON items (course);
CREATE INDEX items_by_version ON items (version);

CREATE TABLE extensions (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    person TEXT, -- this or section
    section TEXT REFERENCES sections ON DELETE CASCADE,
    terms TEXT NOT NULL, -- JSON
    reason TEXT NOT NULL,
    UNIQUE (assignment, person),
    UNIQUE (assignment, section),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX extensions_by_person ON extensions (course, person);
CREATE INDEX extensions_by_section ON extensions (section);

CREATE TABLE exam_starts (
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    started_at BIGINT NOT NULL,
    PRIMARY KEY (course, person, assignment),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE exam_drafts (
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    send_at BIGINT, -- when to see if the time is up; null once there is nothing to submit
    saved_at BIGINT NOT NULL,
    language TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (course, person, item),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX exam_drafts_by_time ON exam_drafts (send_at);

CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    number BIGINT NOT NULL,
    request_key TEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    language TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    seed BIGINT NOT NULL, -- of the hidden cases: secret
    is_automatic BIGINT NOT NULL,
    is_free BIGINT NOT NULL, -- it costs no attempt; the one column that changes
    UNIQUE (item, person, number),
    UNIQUE (item, person, request_key),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
-- It holds all that the gradebook reads.
CREATE INDEX submissions_by_person
    ON submissions (course, person, item, number, submitted_at, is_automatic, is_free, id);

CREATE TABLE submission_sources (
    submission TEXT PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    source TEXT NOT NULL
);

-- A job ends in the transaction that stores its result.
CREATE TABLE grading_jobs (
    submission TEXT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    version TEXT NOT NULL,
    device TEXT NOT NULL, -- empty to grade; else the GPU on which to time it
    is_background BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    not_before BIGINT NOT NULL DEFAULT 0,
    leased_by TEXT NOT NULL DEFAULT '', -- only where servers share the database
    leased_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (submission, version, device)
);
CREATE INDEX grading_jobs_by_turn ON grading_jobs (is_background, turn);
CREATE INDEX grading_jobs_by_lease ON grading_jobs (leased_until);

-- The row that counts is that of the item's version, so a regrade is applied and undone by changing that.
CREATE TABLE scores (
    submission TEXT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    version TEXT NOT NULL,
    outcome TEXT NOT NULL, -- JSON
    passes_visible_cases BIGINT NOT NULL,
    PRIMARY KEY (submission, version)
);

CREATE TABLE reports (
    submission TEXT NOT NULL,
    version TEXT NOT NULL,
    graded_with TEXT NOT NULL,
    faults TEXT NOT NULL, -- JSON, as are the rest
    measures TEXT, -- null unless every case passes
    visible TEXT, -- null: the whole one less its hidden cases
    whole TEXT NOT NULL, -- for staff alone
    PRIMARY KEY (submission, version),
    FOREIGN KEY (submission, version) REFERENCES scores ON DELETE CASCADE
);

CREATE TABLE measured_times (
    submission TEXT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    version TEXT NOT NULL,
    device TEXT NOT NULL,
    seconds DOUBLE PRECISION, -- null: it failed there, or the GPU does not run its language
    PRIMARY KEY (submission, version, device)
);

CREATE TABLE regrades (
    id TEXT PRIMARY KEY,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    old_version TEXT NOT NULL REFERENCES exercise_versions,
    new_version TEXT NOT NULL REFERENCES exercise_versions,
    state TEXT NOT NULL, -- running, applied or undone
    asked_at BIGINT NOT NULL,
    UNIQUE (item, old_version, new_version)
);

CREATE TABLE marks (
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    marker TEXT REFERENCES people ON DELETE SET NULL,
    marks TEXT NOT NULL, -- JSON
    PRIMARY KEY (course, person, item),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE line_comments (
    id TEXT PRIMARY KEY,
    submission TEXT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    line BIGINT NOT NULL,
    text TEXT NOT NULL,
    marker TEXT REFERENCES people ON DELETE SET NULL,
    written_at BIGINT NOT NULL
);
CREATE INDEX line_comments_by_submission ON line_comments (submission);

CREATE TABLE regrade_requests (
    id TEXT PRIMARY KEY,
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    text TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    answer TEXT,
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX regrade_requests_by_person ON regrade_requests (course, person);

CREATE TABLE audit_entries (
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    number BIGINT NOT NULL,
    written_at BIGINT NOT NULL,
    actor TEXT REFERENCES people ON DELETE SET NULL,
    assignment TEXT, -- an entry outlasts it
    person TEXT,
    text TEXT NOT NULL,
    PRIMARY KEY (course, number),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);

CREATE TABLE nicknames (
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    nickname TEXT NOT NULL,
    PRIMARY KEY (course, person),
    UNIQUE (course, nickname),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
