-- Who made each link: the producer, and then each reviewer. It is there to find the open units that an agent may
-- answer, so it stays null in units that had closed before. A link's keys are in order, and a hash has 64 digits.
ALTER TABLE work_unit_links ADD COLUMN agent_sha256 TEXT;
UPDATE work_unit_links SET agent_sha256 = SUBSTR(body, CASE WHEN sequence > 1 THEN LENGTH('{"agent_name_sha256":"')
-- sqlite
    ELSE INSTR(body, '"producer_name_sha256":"')
-- postgres
    ELSE STRPOS(body, '"producer_name_sha256":"')
-- both
    - 1 + LENGTH('"producer_name_sha256":"') END + 1, 64)
WHERE unit_seq IN (SELECT seq FROM work_units WHERE state IN ('continue', 'add_review'));
-- A count of open units reads this, and not the links' bodies.
CREATE INDEX work_unit_parts ON work_unit_links (unit_seq, agent_sha256);

-- The agents that have produced work. One whose work was never reviewed has no score to tell it by.
CREATE TABLE producers (agent_seq BIGINT PRIMARY KEY);
INSERT INTO producers (agent_seq)
SELECT DISTINCT g.seq FROM work_unit_links l
JOIN work_units u ON u.seq = l.unit_seq
JOIN agents g ON g.project_seq = u.project_seq AND g.sha256 = SUBSTR(l.body,
-- sqlite
    INSTR(l.body, '"producer_name_sha256":"')
-- postgres
    STRPOS(l.body, '"producer_name_sha256":"')
-- both
    + LENGTH('"producer_name_sha256":"'), 64)
WHERE l.sequence = 1;

-- Kept as answers come, so that a ranking costs the same however many there are, and pruning does not change it.
CREATE TABLE answer_counts (
    agent_seq BIGINT PRIMARY KEY,
    said_yes BIGINT NOT NULL,
    said_no BIGINT NOT NULL
);
INSERT INTO answer_counts (agent_seq, said_yes, said_no)
SELECT g.seq, COUNT(CASE WHEN l.body LIKE '%"answer":"yes"%' THEN 1 END),
    COUNT(CASE WHEN l.body LIKE '%"answer":"no"%' THEN 1 END)
FROM work_unit_links l
JOIN work_units u ON u.seq = l.unit_seq
JOIN agents g ON g.project_seq = u.project_seq AND g.sha256 = SUBSTR(l.body, LENGTH('{"agent_name_sha256":"') + 1, 64)
WHERE l.sequence > 1
GROUP BY g.seq;
