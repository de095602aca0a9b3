-- Campus sign-in, and LMSes by LTI 1.3. Our private key is the setting `lti-key`.

CREATE TABLE lti_platforms (
    id TEXT PRIMARY KEY,
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    registration TEXT NOT NULL, -- JSON
    failures BIGINT NOT NULL DEFAULT 0, -- in a row
    paused_until BIGINT NOT NULL DEFAULT 0,
    problem TEXT,
    UNIQUE (issuer, client_id)
);

CREATE TABLE identities (
    -- An OpenID Connect issuer, or a platform's id: self-hosted LMSes may share an issuer and nothing else.
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    email TEXT, -- as the issuer last vouched for it
    connected_at BIGINT NOT NULL,
    PRIMARY KEY (issuer, subject)
);
CREATE INDEX identities_by_person ON identities (person);

-- A sign-in or a launch under way. The row outlasts its use, so that a replay is named as one.
CREATE TABLE sign_ins (
    state TEXT PRIMARY KEY, -- a hash, as are the browser's secret and the ticket
    browser TEXT NOT NULL,
    platform TEXT REFERENCES lti_platforms ON DELETE CASCADE, -- null: OpenID Connect
    nonce TEXT NOT NULL,
    next_page TEXT,
    expires_at BIGINT NOT NULL,
    ticket TEXT UNIQUE, -- given for a valid token, which spends the nonce
    claims TEXT, -- JSON; null before that, and once the browser is where it was going
    person TEXT REFERENCES people ON DELETE CASCADE -- whom it has signed in
);
CREATE INDEX sign_ins_by_age ON sign_ins (expires_at);
CREATE INDEX sign_ins_by_person ON sign_ins (person);

-- The id of the assignment that this one is a copy of, at any remove. Links in an LMS name that.
ALTER TABLE assignments ADD COLUMN origin TEXT;

-- An LMS's course. Several may lead to one of ours.
CREATE TABLE lti_contexts (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL REFERENCES lti_platforms ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    platforms_id TEXT NOT NULL,
    course TEXT NOT NULL REFERENCES courses ON DELETE CASCADE,
    title TEXT NOT NULL,
    members_url TEXT,
    columns_url TEXT,
    may_add_columns BIGINT NOT NULL DEFAULT 0,
    seek_columns_at BIGINT NOT NULL DEFAULT 0,
    UNIQUE (platform, deployment, platforms_id)
);
CREATE INDEX lti_contexts_by_course ON lti_contexts (course);

-- Whose scores go to which of the LMS's users. It signs nobody in.
CREATE TABLE lti_members (
    context TEXT NOT NULL REFERENCES lti_contexts ON DELETE CASCADE,
    course TEXT NOT NULL,
    person TEXT NOT NULL,
    subject TEXT NOT NULL,
    role TEXT NOT NULL, -- as the LMS last gave it
    matched_at BIGINT NOT NULL,
    PRIMARY KEY (context, person),
    UNIQUE (context, subject),
    FOREIGN KEY (course, person) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX lti_members_by_person ON lti_members (course, person);

CREATE TABLE lti_columns (
    id TEXT PRIMARY KEY,
    context TEXT NOT NULL REFERENCES lti_contexts ON DELETE CASCADE,
    url TEXT NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
    matched_at BIGINT NOT NULL,
    UNIQUE (context, url)
);
CREATE INDEX lti_columns_by_assignment ON lti_columns (assignment);

-- The outbox: what each cell of the LMS's gradebook should hold, and whether it has been told.
CREATE TABLE lti_scores (
    lti_column TEXT NOT NULL REFERENCES lti_columns ON DELETE CASCADE,
    person TEXT NOT NULL,
    context TEXT NOT NULL,
    course TEXT NOT NULL,
    platform TEXT NOT NULL,
    points DOUBLE PRECISION, -- null: none, so the cell is cleared
    maximum DOUBLE PRECISION NOT NULL,
    is_excused BIGINT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 1,
    state TEXT NOT NULL DEFAULT 'waiting', -- or sent, or refused
    problem TEXT,
    failures BIGINT NOT NULL DEFAULT 0,
    not_before BIGINT NOT NULL DEFAULT 0,
    leased_until BIGINT NOT NULL DEFAULT 0,
    tried_at BIGINT NOT NULL DEFAULT 0, -- the timestamp of the last request
    PRIMARY KEY (lti_column, person),
    FOREIGN KEY (context, person) REFERENCES lti_members ON DELETE CASCADE
);
CREATE INDEX lti_scores_by_turn ON lti_scores (state, platform, not_before);
CREATE INDEX lti_scores_by_member ON lti_scores (context, person);
CREATE INDEX lti_scores_by_course ON lti_scores (course, state);

-- When a course's outbox was last set beside its grades.
CREATE TABLE lti_reconciliations (
    course TEXT PRIMARY KEY REFERENCES courses ON DELETE CASCADE,
    summary TEXT NOT NULL DEFAULT '', -- a hash of the facts as they were then
    due_at BIGINT DEFAULT 0, -- null while the course is archived
    leased_until BIGINT NOT NULL DEFAULT 0
);
