-- When an admin has said that the case is to be erased. It takes the place of the server's retention.
ALTER TABLE cases ADD COLUMN erase_at BIGINT;
ALTER TABLE cases ADD COLUMN erased_at BIGINT;
CREATE INDEX cases_to_erase ON cases (erase_at) WHERE erase_at IS NOT NULL;
-- Once a case has ended, `updated_at` is when it did.
CREATE INDEX cases_retained ON cases (updated_at) WHERE outcome IS NOT NULL AND erase_at IS NULL AND erased_at IS NULL;

-- Who set `erase_at`, and the signed line that says so.
CREATE TABLE erasure_schedules (case_seq BIGINT PRIMARY KEY, set_by TEXT NOT NULL, line TEXT NOT NULL);

CREATE TABLE erasures (
    case_seq BIGINT PRIMARY KEY,
    -- Null if it was the retention's doing.
    erased_by TEXT,
    reason TEXT,
    -- Whether a delivery that the webhook had not taken was given up.
    was_undelivered BIGINT NOT NULL,
    -- Signed, as an export holds it. Null if the case has no entry in the ledger.
    line TEXT
);

-- Erased cases whose old bytes may still be in SQLite's files.
CREATE TABLE erasures_to_scrub (case_seq BIGINT PRIMARY KEY);

-- A note may quote a fact or an answer. So there is one change that an event can have: an erased case loses its notes.
-- sqlite
DROP TRIGGER events_are_not_updated;
CREATE TRIGGER events_are_not_updated BEFORE UPDATE ON events
WHEN NOT (NEW.note IS NULL AND (NEW.seq, NEW.case_seq, NEW.at, NEW.state) IS (OLD.seq, OLD.case_seq, OLD.at, OLD.state)
    AND EXISTS (SELECT 1 FROM erasures WHERE case_seq = OLD.case_seq))
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
-- postgres
DROP TRIGGER events_are_append_only ON events;
CREATE TRIGGER events_are_append_only BEFORE DELETE OR TRUNCATE OR UPDATE OF seq, case_seq, at, state ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE FUNCTION refuse_all_but_erasure() RETURNS trigger LANGUAGE plpgsql AS '
BEGIN
    IF NEW.note IS NULL AND EXISTS (SELECT 1 FROM erasures WHERE case_seq = OLD.case_seq) THEN RETURN NEW; END IF;
    RAISE EXCEPTION ''events are append-only'';
END';
CREATE TRIGGER notes_are_only_erased BEFORE UPDATE ON events FOR EACH ROW EXECUTE FUNCTION refuse_all_but_erasure();
