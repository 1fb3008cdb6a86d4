CREATE TABLE projects (
    seq {serial},
    uuid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    salt TEXT NOT NULL,
    created_at BIGINT
);

-- The project of the work units that cases open.
INSERT INTO projects (uuid, name, salt) VALUES ('00000000-0000-0000-0000-000000000000', 'cases',
-- sqlite
    lower(hex(randomblob(32))));
-- postgres
    CAST(gen_random_uuid() AS TEXT) || CAST(gen_random_uuid() AS TEXT));
-- both

-- An agent's row is locked while any of its chains grows.
CREATE TABLE agents (
    seq {serial},
    project_seq BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    trainer BIGINT NOT NULL,
    parent_sha256 TEXT,
    fork_point TEXT,
    -- A hash of the four columns above.
    seal TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (project_seq, sha256)
);

-- Where each chain begins, now that it may have been pruned, and where it ends.
CREATE TABLE competencies (
    seq {serial},
    agent_seq BIGINT NOT NULL,
    name TEXT NOT NULL,
    first_sequence BIGINT NOT NULL,
    last_sequence BIGINT NOT NULL,
    head TEXT NOT NULL,
    UNIQUE (agent_seq, name)
);

-- The body is the link. The other columns are there to search by, and are checked against it.
CREATE TABLE adjustments (
    seq {serial},
    project_seq BIGINT NOT NULL,
    agent_seq BIGINT NOT NULL,
    competency_seq BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    -- In millionths.
    score BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (competency_seq, sequence)
);
CREATE INDEX adjustments_by_project ON adjustments (project_seq, seq);
CREATE INDEX adjustments_by_agent ON adjustments (agent_seq, seq);

CREATE TABLE work_units (
    seq {serial},
    project_seq BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    idempotency_key TEXT,
    head TEXT NOT NULL,
    -- The head's verdict, or `abandoned` if its case ended first.
    state TEXT NOT NULL,
    month TEXT NOT NULL,
    -- If a case waits for it: which, and at which node.
    case_id TEXT,
    node TEXT,
    -- When the next of that node's reviewing agents may be asked, which one it is, and how often it has failed.
    due_at BIGINT,
    turn BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    question TEXT,
    work TEXT NOT NULL,
    UNIQUE (project_seq, sha256),
    UNIQUE (project_seq, idempotency_key)
);
CREATE INDEX work_units_by_month ON work_units (project_seq, month, state);
CREATE INDEX work_units_open ON work_units (project_seq, seq) WHERE state IN ('continue', 'add_review');
CREATE INDEX work_units_due ON work_units (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX work_units_by_case ON work_units (case_id, node) WHERE case_id IS NOT NULL;

CREATE TABLE work_unit_links (
    unit_seq BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (unit_seq, sequence)
);
