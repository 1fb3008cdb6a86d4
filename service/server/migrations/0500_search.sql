-- What a case is called. It has a row only if its workflow has a label or a key.
CREATE TABLE case_labels (
    case_seq BIGINT PRIMARY KEY,
    label TEXT,
    -- The words that it is found by and that come from its facts, with spaces between.
    words TEXT NOT NULL,
    -- As in `standing`.
    key_sha256 TEXT
);

-- For each term, the cases that have it, 256 to a row. `cases/search/set.rs` says which bit is which case's.
CREATE TABLE case_terms (
-- sqlite
    term TEXT NOT NULL,
-- postgres
    term TEXT COLLATE "C" NOT NULL,
-- both
    block BIGINT NOT NULL,
    bits0 BIGINT NOT NULL,
    bits1 BIGINT NOT NULL,
    bits2 BIGINT NOT NULL,
    bits3 BIGINT NOT NULL,
    PRIMARY KEY (term, block)
-- sqlite
) WITHOUT ROWID;
-- postgres
);
-- both

-- One row. The cases after `done`, up to `last_seq`, have no terms yet. A server adds them before it listens.
CREATE TABLE cases_to_index (done BIGINT NOT NULL, last_seq BIGINT NOT NULL);
INSERT INTO cases_to_index (done, last_seq) SELECT 0, COALESCE(MAX(seq), 0) FROM cases;

-- A list names who decided each case.
CREATE INDEX deciders_by_case ON deciders (case_seq);
