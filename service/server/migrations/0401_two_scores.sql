-- A reviewer's two scores, in millionths. They are null in a link that has none.
ALTER TABLE adjustments ADD COLUMN passes_right BIGINT;
ALTER TABLE adjustments ADD COLUMN stops_wrong BIGINT;

-- The projects whose scores have yet to be rebuilt from their answers. A server does that before it listens.
CREATE TABLE projects_to_rebuild (
    project_seq BIGINT PRIMARY KEY
);
INSERT INTO projects_to_rebuild (project_seq) SELECT DISTINCT project_seq FROM adjustments;
