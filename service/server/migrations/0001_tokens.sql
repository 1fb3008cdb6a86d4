-- Times are milliseconds since 1970.
CREATE TABLE tokens (
    seq {serial},
    id TEXT NOT NULL UNIQUE,
    -- A secret has 256 random bits, so a plain hash of it cannot be searched.
    sha256 TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- Separated by spaces.
    roles TEXT NOT NULL,
    project TEXT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
