-- A case's verdicts are held to its ledger entry before they are served.
CREATE INDEX ledger_entries_by_case ON ledger_entries (case_seq);

-- sqlite
-- REPLACE removes a row without firing a trigger on DELETE.
CREATE TRIGGER events_are_not_replaced BEFORE INSERT ON events WHEN EXISTS (SELECT 1 FROM events WHERE seq = NEW.seq)
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
