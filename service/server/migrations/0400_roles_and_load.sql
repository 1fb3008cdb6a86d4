-- The `decided_by` roles that each token acts as.
CREATE TABLE token_roles (token_id TEXT NOT NULL, role TEXT NOT NULL, PRIMARY KEY (token_id, role));
CREATE INDEX token_roles_by_role ON token_roles (role);

-- sqlite
UPDATE cases SET role = NULLIF(TRIM(role, ' ' || CHAR(9, 10, 13)), '') WHERE state = 'awaiting_person';
-- postgres
UPDATE cases SET role = NULLIF(BTRIM(role, E' \t\n\r'), '') WHERE state = 'awaiting_person';
-- both

-- Who has decided in each case, whether or not it has ended.
CREATE TABLE deciders (person TEXT NOT NULL, case_seq BIGINT NOT NULL, PRIMARY KEY (person, case_seq));
INSERT INTO deciders (person, case_seq)
SELECT p.person, e.case_seq FROM ledger_people p JOIN ledger_entries e ON e.entry = p.entry
UNION
SELECT t.name, c.seq FROM cases c
JOIN events e ON e.case_seq = c.seq AND e.note LIKE '`%` was decided by %' AND e.note NOT LIKE '`%`%`%`%'
JOIN tokens t ON SUBSTR(e.note, LENGTH(e.note) - LENGTH(t.name) - 16) = '` was decided by ' || t.name
WHERE c.outcome IS NULL;

-- Leases that have run out since the case last made progress.
ALTER TABLE cases ADD COLUMN crashes BIGINT NOT NULL DEFAULT 0;
-- An agent's answer that is not yet in the record, as JSON.
ALTER TABLE cases ADD COLUMN answer TEXT;

-- With the submitter in it, a worker passes over one caller's backlog without reading the cases.
DROP INDEX cases_due;
CREATE INDEX cases_due ON cases (lane, due_at, submitted_by) WHERE due_at IS NOT NULL;

-- A delivery's `sequence` is its case's `seq`, plus the lift of the last row that is not after that case.
CREATE TABLE sequence_lifts (from_seq BIGINT PRIMARY KEY, lift BIGINT NOT NULL);
INSERT INTO sequence_lifts VALUES (0, 0);

-- The size of the record to be sent, and whose it is, so that others can go ahead of it.
ALTER TABLE outbox ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN submitted_by TEXT NOT NULL DEFAULT '';
UPDATE outbox SET bytes = COALESCE((SELECT OCTET_LENGTH(record) FROM cases WHERE seq = case_seq), 0),
    submitted_by = COALESCE((SELECT c.submitted_by FROM cases c WHERE c.seq = case_seq), '')
WHERE delivered_at IS NULL;

-- A receiver that has asked to be left alone. Its URL may hold a secret.
CREATE TABLE webhook_pauses (url_sha256 TEXT PRIMARY KEY, resume_at BIGINT NOT NULL, reason TEXT NOT NULL);

-- One row, which a health check writes.
CREATE TABLE health (filler TEXT NOT NULL);
INSERT INTO health VALUES ('');
