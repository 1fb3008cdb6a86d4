-- One row. Whoever appends locks it.
CREATE TABLE ledger_head (
    entry BIGINT NOT NULL,
    link TEXT NOT NULL,
    signed_at BIGINT NOT NULL
);
INSERT INTO ledger_head VALUES (0, '0000000000000000000000000000000000000000000000000000000000000000', 0);

-- `signed_at` never goes back, so a range of dates is a range of entries.
CREATE TABLE ledger_checkpoints (
    last_entry BIGINT PRIMARY KEY,
    signed_at BIGINT NOT NULL,
    link TEXT NOT NULL,
    line TEXT NOT NULL
);
CREATE INDEX ledger_checkpoints_by_time ON ledger_checkpoints (signed_at, last_entry);

-- The record itself stays with its case.
CREATE TABLE ledger_entries (
    entry BIGINT PRIMARY KEY,
    checkpoint BIGINT NOT NULL,
    case_seq BIGINT NOT NULL,
    case_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version TEXT NOT NULL,
    outcome TEXT NOT NULL,
    record_sha256 TEXT NOT NULL
);
CREATE INDEX ledger_entries_by_workflow ON ledger_entries (workflow, entry);
CREATE INDEX ledger_entries_by_version ON ledger_entries (version, entry);
CREATE INDEX ledger_entries_by_outcome ON ledger_entries (outcome, entry);

CREATE TABLE ledger_people (
    entry BIGINT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (entry, person)
);
CREATE INDEX ledger_people_by_person ON ledger_people (person, entry);

-- `private_pem` is there only for a key that the server made for want of a file.
CREATE TABLE ledger_keys (
    public_key TEXT PRIMARY KEY,
    public_pem TEXT NOT NULL,
    private_pem TEXT,
    added_at BIGINT NOT NULL
);
