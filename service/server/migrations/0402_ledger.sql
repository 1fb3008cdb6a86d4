-- The public key that a server last started with. Only that key is taken up without being named.
ALTER TABLE ledger_head ADD COLUMN public_key TEXT;

-- From here on `signed_at` can go back, as a clock can. So times are looked up within each block of entries.
DROP INDEX ledger_checkpoints_by_time;
CREATE INDEX ledger_checkpoints_by_block ON ledger_checkpoints ((last_entry / 4096), signed_at);
