CREATE TABLE snapshots (sha256 TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE cases (
    seq {serial},
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    version TEXT NOT NULL,
    -- No foreign key: on PostgreSQL every new case would lock the one row.
    snapshot_sha256 TEXT NOT NULL,
    submitted_by TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    request_sha256 TEXT NOT NULL,
    tier TEXT NOT NULL,
    lease BIGINT NOT NULL,
    state TEXT NOT NULL,
    -- Which workers take it next: those that only run tables, or those that call agents.
    lane TEXT NOT NULL,
    -- When a worker may take it: now, when its lease ends or when its retry is due. Null if none should.
    due_at BIGINT,
    -- Raised whenever the case changes hands. A write must bring the current value.
    fence BIGINT NOT NULL DEFAULT 0,
    -- In the current stage.
    failures BIGINT NOT NULL DEFAULT 0,
    stage_deadline BIGINT,
    deadline BIGINT NOT NULL,
    -- The node that waits for a person, and who that should be.
    node TEXT,
    role TEXT,
    outcome TEXT,
    reason TEXT,
    detail TEXT,
    -- The id of the case that this one replaced.
    supersedes TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    facts TEXT NOT NULL,
    edges TEXT NOT NULL,
    -- The parked run, and at last the final record, with null for its snapshot.
    record TEXT,
    UNIQUE (submitted_by, idempotency_key)
);
CREATE INDEX cases_due ON cases (lane, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX cases_by_state ON cases (state, seq);
CREATE INDEX cases_by_outcome ON cases (outcome, seq) WHERE outcome IS NOT NULL;
CREATE INDEX cases_superseding ON cases (supersedes) WHERE supersedes IS NOT NULL;

CREATE TABLE events (
    seq {serial},
    case_seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    state TEXT NOT NULL,
    note TEXT
);
CREATE INDEX events_by_case ON events (case_seq, seq);

-- The case that stands for each lifecycle key.
CREATE TABLE standing (
    workflow TEXT NOT NULL,
    key_sha256 TEXT NOT NULL,
    case_seq BIGINT NOT NULL,
    case_id TEXT NOT NULL,
    PRIMARY KEY (workflow, key_sha256)
);

CREATE TABLE outbox (
    case_seq BIGINT PRIMARY KEY,
    -- Null once it is delivered.
    due_at BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    delivered_at BIGINT
);
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_pending ON outbox (case_seq) WHERE delivered_at IS NULL;

-- Kept as cases end, so that metrics cost the same however many there are.
CREATE TABLE outcome_counts (
    workflow TEXT NOT NULL,
    outcome TEXT NOT NULL,
    cases BIGINT NOT NULL,
    PRIMARY KEY (workflow, outcome)
);

-- The last row is the position of the switch.
CREATE TABLE kill_switch (
    seq {serial},
    engaged BIGINT NOT NULL,
    changed_by TEXT,
    reason TEXT,
    at BIGINT
);
INSERT INTO kill_switch (engaged) VALUES (0);

-- sqlite
CREATE TRIGGER events_are_not_updated BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_are_not_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
-- postgres
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN RAISE EXCEPTION ''% are append-only'', TG_TABLE_NAME; END';
CREATE TRIGGER events_are_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
