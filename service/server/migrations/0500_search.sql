-- What a case is called. It has a row only if its workflow has a label or a key.
CREATE TABLE case_labels (
    case_seq BIGINT PRIMARY KEY,
    label TEXT,
    -- The words that it is found by and that come from its facts, with spaces between.
    words TEXT NOT NULL,
    -- As in `standing`.
    key_sha256 TEXT
);

-- For each term, the cases that have it, 64 to a row. `cases/search/set.rs` says which bit is which case's.
-- sqlite
CREATE TABLE case_terms (term TEXT NOT NULL, block BIGINT NOT NULL, bits BIGINT NOT NULL, PRIMARY KEY (term, block))
WITHOUT ROWID;
-- postgres
CREATE TABLE case_terms (term TEXT COLLATE "C" NOT NULL, block BIGINT NOT NULL, bits BIGINT NOT NULL, PRIMARY KEY (term, block));
-- both

-- One row. The cases after `done`, up to `last_seq`, have no terms yet. A server adds them before it listens.
CREATE TABLE cases_to_index (done BIGINT NOT NULL, last_seq BIGINT NOT NULL);
INSERT INTO cases_to_index (done, last_seq) SELECT 0, COALESCE(MAX(seq), 0) FROM cases;

-- A list names who decided each case.
CREATE INDEX deciders_by_case ON deciders (case_seq);
