-- Times are milliseconds since 1970.
CREATE TABLE chatbot_runs (
    id TEXT PRIMARY KEY,
    accepted_at BIGINT NOT NULL,
    finished_at BIGINT,
    target TEXT NOT NULL,
    cause TEXT NOT NULL,
    -- The order, as JSON.
    wanted TEXT NOT NULL,
    -- Set until the run has a result.
    fingerprint TEXT,
    state TEXT NOT NULL DEFAULT 'waiting',
    tries BIGINT NOT NULL DEFAULT 0,
    -- The tries that a worker gave back, and those among them that were put off for a failure.
    returned BIGINT NOT NULL DEFAULT 0,
    postponed BIGINT NOT NULL DEFAULT 0,
    verdict TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    comment TEXT NOT NULL DEFAULT ''
);
CREATE INDEX chatbot_runs_accepted ON chatbot_runs (accepted_at);
CREATE INDEX chatbot_runs_state ON chatbot_runs (state, verdict, accepted_at);
CREATE INDEX chatbot_runs_fingerprint ON chatbot_runs (fingerprint) WHERE fingerprint IS NOT NULL;

CREATE TABLE chatbot_reports (
    run TEXT PRIMARY KEY REFERENCES chatbot_runs (id) ON DELETE CASCADE,
    results BYTEA NOT NULL,
    html BYTEA NOT NULL
);

-- The triggers that have been seen.
CREATE TABLE chatbot_keys (
    name TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);
