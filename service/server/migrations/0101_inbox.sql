-- `sha256` is the hash of the cookie's secret.
CREATE TABLE inbox_sessions (
    sha256 TEXT PRIMARY KEY,
    token_id TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX inbox_sessions_by_expiry ON inbox_sessions (expires_at);
