BEGIN TRANSACTION;
CREATE TABLE adjustments (
    seq INTEGER PRIMARY KEY,
    project_seq BIGINT NOT NULL,
    agent_seq BIGINT NOT NULL,
    competency_seq BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    -- In millionths.
    score BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (competency_seq, sequence)
);
INSERT INTO "adjustments" VALUES(1,1,2,1,1,1798227398278,745405,'2dfa5e7f61e03bd67291b968eb93d7992aba05b30934038c248cbf19f65109b4','{"agent_name_sha256":"0275a9b48eae1beb163db266c889142f81663ca32a92a325cc5b607066081399","at":"2026-12-25T19:36:38.278Z","cause":"reviewed","competency_name":"checking","format":"spine-review/1","previous":null,"score":0.745405,"sequence":1,"target":0.927027,"target_weight":1,"trend":"IMPROVING","weight":5,"work_unit_sha256":"02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d"}');
INSERT INTO "adjustments" VALUES(2,1,3,2,1,1798227398278,745405,'029560e421a22e47f508818fb14c74a6d8799b2f2856b25b5b3d42d0da317fd9','{"agent_name_sha256":"4d6948c713818d8996d10ec60d2019dfcfe3f9c448119c8193b5fa64c222cc8a","at":"2026-12-25T19:36:38.278Z","cause":"reviewed","competency_name":"checking","format":"spine-review/1","previous":null,"score":0.745405,"sequence":1,"target":0.927027,"target_weight":1,"trend":"IMPROVING","weight":5,"work_unit_sha256":"02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d"}');
INSERT INTO "adjustments" VALUES(3,1,1,3,1,1798227398278,745405,'3c924234a882ab9de18d78f8bb5bfbae0395ca2e7cad8359a9da67d605ea9d32','{"agent_name_sha256":"d31ccbc48475badd173071e110c2c8e4c466408111665e393f9c620c7512448d","at":"2026-12-25T19:36:38.278Z","cause":"produced","competency_name":"reading","format":"spine-review/1","previous":null,"score":0.745405,"sequence":1,"target":0.927027,"target_weight":1,"trend":"IMPROVING","weight":5,"work_unit_sha256":"02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d"}');
CREATE TABLE agents (
    seq INTEGER PRIMARY KEY,
    project_seq BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    trainer BIGINT NOT NULL,
    parent_sha256 TEXT,
    fork_point TEXT,
    -- A hash of the four columns above.
    seal TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (project_seq, sha256)
);
INSERT INTO "agents" VALUES(1,1,'d31ccbc48475badd173071e110c2c8e4c466408111665e393f9c620c7512448d',0,NULL,NULL,'b309714efda03d1860e6eca4f190224c87e5d1c491d55bdec23490e6cdf74a47',1798227397276);
INSERT INTO "agents" VALUES(2,1,'0275a9b48eae1beb163db266c889142f81663ca32a92a325cc5b607066081399',0,NULL,NULL,'8969d9bc9a43311c6393213b3146d2a79b6acd26430536bc68a54c1308ecb531',1798227398271);
INSERT INTO "agents" VALUES(3,1,'4d6948c713818d8996d10ec60d2019dfcfe3f9c448119c8193b5fa64c222cc8a',0,NULL,NULL,'a3b2f98e5d978568f83ec64f3cc0e8c208cdba33edc59eb75f5fe5b0d2258411',1798227398277);
CREATE TABLE cases (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    version TEXT NOT NULL,
    -- No foreign key: on PostgreSQL every new case would lock the one row.
    snapshot_sha256 TEXT NOT NULL,
    submitted_by TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    request_sha256 TEXT NOT NULL,
    tier TEXT NOT NULL,
    lease BIGINT NOT NULL,
    state TEXT NOT NULL,
    -- Which workers take it next: those that only run tables, or those that call agents.
    lane TEXT NOT NULL,
    -- When a worker may take it: now, when its lease ends or when its retry is due. Null if none should.
    due_at BIGINT,
    -- Raised whenever the case changes hands. A write must bring the current value.
    fence BIGINT NOT NULL DEFAULT 0,
    -- In the current stage.
    failures BIGINT NOT NULL DEFAULT 0,
    stage_deadline BIGINT,
    deadline BIGINT NOT NULL,
    -- The node that waits for a person, and who that should be.
    node TEXT,
    role TEXT,
    outcome TEXT,
    reason TEXT,
    detail TEXT,
    -- The id of the case that this one replaced.
    supersedes TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    facts TEXT NOT NULL,
    edges TEXT NOT NULL,
    -- The parked run, and at last the final record, with null for its snapshot.
    record TEXT,
    UNIQUE (submitted_by, idempotency_key)
);
INSERT INTO "cases" VALUES(1,'01a2aeb4-829f-7293-bf37-9b30b160827c','refund','1','10164e80167cd634ca29f750aae3210699532454f5988b975451e7e42b2217e2','admin','A','1a5ffe0892307d92d43568cbfd245a8056b64f2225d3f3b3b1beff5ad3819377','standard',10000,'terminal','tables',NULL,2,0,NULL,1798230995231,NULL,NULL,'emit',NULL,NULL,NULL,1798227395231,1798227395240,'{"history":"","letter":"It arrived in pieces.","order":{"id":"A","total":40}}','{"reading":{"cause":"broken"},"tone":{"angry":false}}','{"error":null,"facts":{"history":"","letter":"It arrived in pieces.","order":{"id":"A","total":40}},"format":"spine-record/1","nodes":[{"answer":{"cause":"broken"},"at":"2026-12-25T19:36:35.236Z","id":"reading","kind":"edge","model":null,"prompt_sha256":null,"supplied":true},{"answer":{"angry":false},"at":"2026-12-25T19:36:35.236Z","id":"tone","kind":"edge","model":null,"prompt_sha256":null,"supplied":true},{"asked":false,"columns":{"angry":false,"cause":"broken","total":40},"decision":null,"draft":null,"from_model":[],"id":"outcome","is_default":false,"kind":"human","matched_rule_annotation":null,"matched_rule_index":6,"outputs":{"action":"pay","amount":40},"provenance":{},"recommendation":{"action":"pay","amount":40},"review":null,"table_id":"outcome","table_version":"1"}],"sha256":"44cabc9cf315d270a54c3b61ca4125ee5cf083f48c7fdc0b5f6e79e0c564f6b5","snapshot":null,"snapshot_sha256":"10164e80167cd634ca29f750aae3210699532454f5988b975451e7e42b2217e2","started_at":"2026-12-25T19:36:35.231Z","status":"completed","updated_at":"2026-12-25T19:36:35.236Z","workflow":{"name":"refund","version":"1"}}');
INSERT INTO "cases" VALUES(2,'01a2aeb4-8694-7537-9bc7-c5a0cd394435','refund','1','10164e80167cd634ca29f750aae3210699532454f5988b975451e7e42b2217e2','admin','B','9c3d359e74cc5d8005595ea632baf53ba03fb052449ac605a5d0b31f3bbf4ea8','standard',10000,'awaiting_person','agents',NULL,2,0,NULL,1798230996244,'outcome','Duty manager',NULL,NULL,NULL,NULL,1798227396244,1798227396253,'{"history":"","letter":"It arrived in pieces.","order":{"id":"B","total":900}}','{"reading":{"cause":"broken"},"tone":{"angry":false}}','{"error":null,"facts":{"history":"","letter":"It arrived in pieces.","order":{"id":"B","total":900}},"format":"spine-record/1","nodes":[{"answer":{"cause":"broken"},"at":"2026-12-25T19:36:36.253Z","id":"reading","kind":"edge","model":null,"prompt_sha256":null,"supplied":true},{"answer":{"angry":false},"at":"2026-12-25T19:36:36.253Z","id":"tone","kind":"edge","model":null,"prompt_sha256":null,"supplied":true},{"asked":true,"columns":{"angry":false,"cause":"broken","total":900},"decision":null,"draft":null,"from_model":[],"id":"outcome","is_default":false,"kind":"human","matched_rule_annotation":"Large refunds need a manager","matched_rule_index":4,"outputs":null,"provenance":{},"recommendation":{"action":"refer","amount":500},"review":null,"table_id":"outcome","table_version":"1"}],"sha256":"661a37884f6612e5ae67c5ad77a0dd332ceaef008f2120055067628a26551ae8","snapshot":null,"snapshot_sha256":"10164e80167cd634ca29f750aae3210699532454f5988b975451e7e42b2217e2","started_at":"2026-12-25T19:36:36.244Z","status":"waiting","updated_at":"2026-12-25T19:36:36.253Z","workflow":{"name":"refund","version":"1"}}');
INSERT INTO "cases" VALUES(3,'01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60','reviewed','1','b533c476fff428317b0a39c53d59f4df8e522108dc5372b62c1bd839886eb680','admin','C','1b8ac37cdc116f76b6772900bcc708d18a3afc4a140db20ca1d2444027196362','standard',10000,'terminal','agents',NULL,3,0,NULL,1798230997267,NULL,NULL,'emit',NULL,NULL,NULL,1798227397267,1798227398278,'{"complaint":"The lid was cracked."}','{"reading":{"fault":"damaged"}}','{"error":null,"facts":{"complaint":"The lid was cracked."},"format":"spine-record/1","nodes":[{"answer":{"fault":"damaged"},"at":"2026-12-25T19:36:37.273Z","id":"reading","kind":"edge","model":null,"prompt_sha256":null,"supplied":true},{"answer":{"answer":"yes","confidence":0.927027,"status":"resolved"},"at":"2026-12-25T19:36:38.279Z","chain_head":"a6bdf8557ecff6ef51d8c4fa047965ce8df70ea7553921e23c059cc5c193fc9a","id":"reading_review","kind":"review","supplied":false,"work_unit_sha256":"02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d"},{"asked":false,"columns":{"fault":"damaged","status":"resolved","upheld":"yes"},"decision":null,"draft":null,"from_model":[],"id":"outcome","is_default":false,"kind":"human","matched_rule_annotation":null,"matched_rule_index":3,"outputs":{"action":"refund"},"provenance":{},"recommendation":{"action":"refund"},"review":null,"table_id":"outcome","table_version":"1"}],"sha256":"0735b4cd02daf833d73bc5bae06e9d61ded086084b981546aa2449f14127e4b2","snapshot":null,"snapshot_sha256":"b533c476fff428317b0a39c53d59f4df8e522108dc5372b62c1bd839886eb680","started_at":"2026-12-25T19:36:37.267Z","status":"completed","updated_at":"2026-12-25T19:36:38.279Z","workflow":{"name":"reviewed","version":"1"}}');
INSERT INTO "cases" VALUES(4,'01a2aeb4-8e8c-72a5-93b8-f6ecce4b1946','reviewed','1','b533c476fff428317b0a39c53d59f4df8e522108dc5372b62c1bd839886eb680','admin','D','1b8ac37cdc116f76b6772900bcc708d18a3afc4a140db20ca1d2444027196362','standard',10000,'awaiting_review','agents',NULL,2,0,NULL,1798230998284,NULL,NULL,NULL,NULL,NULL,NULL,1798227398284,1798227398286,'{"complaint":"The lid was cracked."}','{"reading":{"fault":"damaged"}}','{"error":null,"facts":{"complaint":"The lid was cracked."},"format":"spine-record/1","nodes":[{"answer":{"fault":"damaged"},"at":"2026-12-25T19:36:38.286Z","id":"reading","kind":"edge","model":null,"prompt_sha256":null,"supplied":true}],"sha256":"56acf175b957326e3659e1fba694f5e759f6c32f83e59f8c65a07a1afb05e05d","snapshot":null,"snapshot_sha256":"b533c476fff428317b0a39c53d59f4df8e522108dc5372b62c1bd839886eb680","started_at":"2026-12-25T19:36:38.284Z","status":"waiting","updated_at":"2026-12-25T19:36:38.286Z","workflow":{"name":"reviewed","version":"1"}}');
CREATE TABLE competencies (
    seq INTEGER PRIMARY KEY,
    agent_seq BIGINT NOT NULL,
    name TEXT NOT NULL,
    first_sequence BIGINT NOT NULL,
    last_sequence BIGINT NOT NULL,
    head TEXT NOT NULL,
    UNIQUE (agent_seq, name)
);
INSERT INTO "competencies" VALUES(1,2,'checking',1,1,'2dfa5e7f61e03bd67291b968eb93d7992aba05b30934038c248cbf19f65109b4');
INSERT INTO "competencies" VALUES(2,3,'checking',1,1,'029560e421a22e47f508818fb14c74a6d8799b2f2856b25b5b3d42d0da317fd9');
INSERT INTO "competencies" VALUES(3,1,'reading',1,1,'3c924234a882ab9de18d78f8bb5bfbae0395ca2e7cad8359a9da67d605ea9d32');
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    case_seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    state TEXT NOT NULL,
    note TEXT
);
INSERT INTO "events" VALUES(1,1,1798227395231,'queued','submitted by admin');
INSERT INTO "events" VALUES(2,1,1798227395233,'leased',NULL);
INSERT INTO "events" VALUES(3,1,1798227395240,'running',NULL);
INSERT INTO "events" VALUES(4,1,1798227395240,'terminalizing',NULL);
INSERT INTO "events" VALUES(5,1,1798227395240,'terminal','emit');
INSERT INTO "events" VALUES(6,2,1798227396244,'queued','submitted by admin');
INSERT INTO "events" VALUES(7,2,1798227396252,'leased',NULL);
INSERT INTO "events" VALUES(8,2,1798227396253,'running',NULL);
INSERT INTO "events" VALUES(9,2,1798227396253,'awaiting_person','outcome');
INSERT INTO "events" VALUES(10,3,1798227397267,'queued','submitted by admin');
INSERT INTO "events" VALUES(11,3,1798227397268,'leased',NULL);
INSERT INTO "events" VALUES(12,3,1798227397273,'running',NULL);
INSERT INTO "events" VALUES(13,3,1798227397273,'awaiting_review',NULL);
INSERT INTO "events" VALUES(14,3,1798227397273,'awaiting_review','`reading_review` is the work unit 02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d');
INSERT INTO "events" VALUES(15,3,1798227398278,'running','`reading_review` closed with {"answer":"yes","confidence":0.927027,"status":"resolved"}');
INSERT INTO "events" VALUES(16,3,1798227398278,'terminalizing',NULL);
INSERT INTO "events" VALUES(17,3,1798227398278,'terminal','emit');
INSERT INTO "events" VALUES(18,4,1798227398284,'queued','submitted by admin');
INSERT INTO "events" VALUES(19,4,1798227398285,'leased',NULL);
INSERT INTO "events" VALUES(20,4,1798227398286,'running',NULL);
INSERT INTO "events" VALUES(21,4,1798227398286,'awaiting_review',NULL);
INSERT INTO "events" VALUES(22,4,1798227398286,'awaiting_review','`reading_review` is the work unit 7f2a5abbc3577316174f86d2fc00c3857e17dee904e83f7fb5395f02f0754a86');
CREATE TABLE inbox_sessions (
    sha256 TEXT PRIMARY KEY,
    token_id TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE kill_switch (
    seq INTEGER PRIMARY KEY,
    engaged BIGINT NOT NULL,
    changed_by TEXT,
    reason TEXT,
    at BIGINT
);
INSERT INTO "kill_switch" VALUES(1,0,NULL,NULL,NULL);
CREATE TABLE ledger_checkpoints (
    last_entry BIGINT PRIMARY KEY,
    signed_at BIGINT NOT NULL,
    link TEXT NOT NULL,
    line TEXT NOT NULL
);
INSERT INTO "ledger_checkpoints" VALUES(1,1798227395240,'6df0df646003c15342de3fa05f091d981eb501cae7ef6408ffb2cc4d1c00ac81','{"checkpoint":{"at":"2026-12-25T19:36:35.240Z","entries":[{"case":"01a2aeb4-829f-7293-bf37-9b30b160827c","sha256":"5a8850ada32b9d05213a7da7654722af624c5ea90487103c0e548155d56c0a3f"}],"first":1,"link":"6df0df646003c15342de3fa05f091d981eb501cae7ef6408ffb2cc4d1c00ac81","previous":"0000000000000000000000000000000000000000000000000000000000000000"},"key":"fa288dc59d4cb68f48c4ef91bbcdf049cd2604716bcd2fb05ae0364891cce00a","signature":"56c7581bcd0275766abdeaf363972fad05b901019dd0831dfc27ed8bf2b0c3a2d10d4475450f02a4f000863b17c06df3a844131d9742569f5c73936eac0dde0d"}');
INSERT INTO "ledger_checkpoints" VALUES(2,1798227398280,'7c82802f96ffc52ad18e56863c1ef842097dd7004ada3a64aed29bd8778d96cb','{"checkpoint":{"at":"2026-12-25T19:36:38.280Z","entries":[{"case":"01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60","sha256":"e4dae033bc2723d58cb12f8ab100ee661117abb05702aa4a800d375088f88efe"}],"first":2,"link":"7c82802f96ffc52ad18e56863c1ef842097dd7004ada3a64aed29bd8778d96cb","previous":"6df0df646003c15342de3fa05f091d981eb501cae7ef6408ffb2cc4d1c00ac81"},"key":"fa288dc59d4cb68f48c4ef91bbcdf049cd2604716bcd2fb05ae0364891cce00a","signature":"627101ee3e7e512d144c83641014710e7e9ec7f2b397c606d6035370f5043403f570a6ce6f00d2a99f3b9d8aefcd06e2092d306d367a6b9d78a1b5891c4f790d"}');
CREATE TABLE ledger_entries (
    entry BIGINT PRIMARY KEY,
    checkpoint BIGINT NOT NULL,
    case_seq BIGINT NOT NULL,
    case_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version TEXT NOT NULL,
    outcome TEXT NOT NULL,
    record_sha256 TEXT NOT NULL
);
INSERT INTO "ledger_entries" VALUES(1,1,1,'01a2aeb4-829f-7293-bf37-9b30b160827c','refund','1','emit','44cabc9cf315d270a54c3b61ca4125ee5cf083f48c7fdc0b5f6e79e0c564f6b5');
INSERT INTO "ledger_entries" VALUES(2,2,3,'01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60','reviewed','1','emit','0735b4cd02daf833d73bc5bae06e9d61ded086084b981546aa2449f14127e4b2');
CREATE TABLE ledger_head (
    entry BIGINT NOT NULL,
    link TEXT NOT NULL,
    signed_at BIGINT NOT NULL
);
INSERT INTO "ledger_head" VALUES(2,'7c82802f96ffc52ad18e56863c1ef842097dd7004ada3a64aed29bd8778d96cb',1798227398280);
CREATE TABLE ledger_keys (
    public_key TEXT PRIMARY KEY,
    public_pem TEXT NOT NULL,
    private_pem TEXT,
    added_at BIGINT NOT NULL
);
INSERT INTO "ledger_keys" VALUES('fa288dc59d4cb68f48c4ef91bbcdf049cd2604716bcd2fb05ae0364891cce00a','-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEA+iiNxZ1Mto9IxO+Ru83wSc0mBHFrzS+wWuA2SJHM4Ao=
-----END PUBLIC KEY-----
',NULL,1798227395218);
CREATE TABLE ledger_people (
    entry BIGINT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (entry, person)
);
CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at BIGINT NOT NULL);
INSERT INTO "migrations" VALUES('0001_tokens',1798227395200);
INSERT INTO "migrations" VALUES('0002_cases',1798227395202);
INSERT INTO "migrations" VALUES('0100_ledger',1798227395202);
INSERT INTO "migrations" VALUES('0101_inbox',1798227395203);
INSERT INTO "migrations" VALUES('0200_review',1798227395204);
CREATE TABLE outbox (
    case_seq BIGINT PRIMARY KEY,
    -- Null once it is delivered.
    due_at BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    last_error TEXT,
    created_at BIGINT NOT NULL,
    delivered_at BIGINT
);
CREATE TABLE outcome_counts (
    workflow TEXT NOT NULL,
    outcome TEXT NOT NULL,
    cases BIGINT NOT NULL,
    PRIMARY KEY (workflow, outcome)
);
INSERT INTO "outcome_counts" VALUES('refund','emit',1);
INSERT INTO "outcome_counts" VALUES('reviewed','emit',1);
CREATE TABLE projects (
    seq INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    salt TEXT NOT NULL,
    created_at BIGINT
);
INSERT INTO "projects" VALUES(1,'00000000-0000-0000-0000-000000000000','cases','9eaa0ce6aa49aa38b60af884b5255105f9cafd79b33c34fcca8698e123ec0713',NULL);
CREATE TABLE snapshots (sha256 TEXT PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('10164e80167cd634ca29f750aae3210699532454f5988b975451e7e42b2217e2','{"language":1,"schemas":{"order.json":{"properties":{"id":{"type":"string"},"total":{"maximum":100000,"minimum":0,"type":"number"}},"required":["id","total"],"type":"object"},"reading.json":{"additionalProperties":false,"properties":{"cause":{"enum":["broken","fraud","unclear","injury"]}},"required":["cause"],"type":"object"},"text.json":{"type":"string"},"tone.json":{"additionalProperties":false,"properties":{"angry":{"type":"boolean"}},"required":["angry"],"type":"object"}},"tables":{"outcome.dmn.yaml":{"hit_policy":"FIRST","id":"outcome","inputs":[{"expression":"reading.cause","name":"cause","type":"string"},{"expression":"order.total","name":"total","type":"number"},{"expression":"tone.angry","name":"angry","type":"boolean"}],"outputs":[{"name":"action","type":"string","values":["pay","refer","decline","unknown","hold"]},{"name":"amount","range":">= 0","type":"number"}],"rules":[{"then":{"action":"decline","amount":0},"when":{"cause":"fraud"}},{"then":{"action":"unknown","amount":0},"when":{"cause":"unclear"}},{"then":{"action":"hold","amount":0},"when":{"cause":"injury"}},{"annotation":"Large refunds need a manager","then":{"action":"refer","amount":500},"when":{"total":"> 500"}},{"then":{"action":"pay","amount":{"expression":"total + 5"}},"when":{"angry":"true"}},{"then":{"action":"pay","amount":{"expression":"total"}},"when":{"angry":"false"}}],"version":"1"}},"workflow":{"input_data":{"history":{"schema":"text.json"},"letter":{"schema":"text.json"},"order":{"schema":"order.json"}},"lifecycle":{"key":["order.id"],"outcomes":[{"node":"outcome","reason":"declined","then":"withhold","when":{"action":"decline"}},{"node":"outcome","then":"abstain","when":{"action":"unknown"}},{"node":"outcome","reason":"with the lawyers","then":"held","when":{"action":"hold"}}]},"name":"refund","nodes":[{"edge":{"agent":"reader.yaml"},"gate":{"schema":"reading.json"},"id":"reading"},{"edge":{"agent":"listener.yaml","sees":["order","letter"]},"gate":{"schema":"tone.json"},"id":"tone"},{"decided_by":"Duty manager","decision":"outcome.dmn.yaml","id":"outcome","inputs":["order","reading","tone"],"requires_human":{"when":{"action":"refer"}}}],"version":"1"}}');
INSERT INTO "snapshots" VALUES('b533c476fff428317b0a39c53d59f4df8e522108dc5372b62c1bd839886eb680','{"language":1,"schemas":{"complaint.json":{"maxLength":2000,"type":"string"},"reading.json":{"additionalProperties":false,"properties":{"fault":{"enum":["damaged","unwanted"]}},"required":["fault"],"type":"object"}},"tables":{"outcome.dmn.yaml":{"hit_policy":"UNIQUE","id":"outcome","inputs":[{"expression":"reading_review.status","name":"status","type":"string"},{"expression":"reading_review.answer","name":"upheld","type":"string"},{"expression":"reading.fault","name":"fault","type":"string"}],"outputs":[{"name":"action","type":"string","values":["refund","decline","reread","refer"]}],"rules":[{"then":{"action":"refer"},"when":{"status":"halted"}},{"then":{"action":"reread"},"when":{"status":"resolved","upheld":"no"}},{"then":{"action":"refund"},"when":{"fault":"damaged","status":"resolved","upheld":"yes"}},{"then":{"action":"decline"},"when":{"fault":"unwanted","status":"resolved","upheld":"yes"}}],"version":"1"}},"workflow":{"input_data":{"complaint":{"schema":"complaint.json"}},"name":"reviewed","nodes":[{"edge":{"agent":"agents/reader.yaml"},"gate":{"schema":"reading.json"},"id":"reading","work_unit":{"maximum_reviews":3,"minimum_confidence":0.9,"minimum_reviews":2,"producer_competency_names":["reading"],"question":"Does the complaint describe this fault?","reviewer_competency_names":["checking"]}},{"decision":"outcome.dmn.yaml","id":"outcome","inputs":["reading","reading_review"],"requires_human":{"when":{"action":"refer"}}}],"version":"1"}}');
CREATE TABLE standing (
    workflow TEXT NOT NULL,
    key_sha256 TEXT NOT NULL,
    case_seq BIGINT NOT NULL,
    case_id TEXT NOT NULL,
    PRIMARY KEY (workflow, key_sha256)
);
INSERT INTO "standing" VALUES('refund','d2a4b37cac0a57e42b1fe002a68c2449a7e41646eec1a92a0f0acd39fae589ce',1,'01a2aeb4-829f-7293-bf37-9b30b160827c');
CREATE TABLE tokens (
    seq INTEGER PRIMARY KEY,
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
INSERT INTO "tokens" VALUES(1,'01a2aeb4-8a8c-702c-ac35-68c86657965b','a98a6f4c4f309dd9e93ca06099e3959d11e1f79e7620359c58769210617a67df','Ada','person','review',NULL,1798227397260,NULL);
INSERT INTO "tokens" VALUES(2,'01a2aeb4-8a91-7347-b10f-7941d1b0f173','d8b11ec1e2842b184ac0570f023c162d20f227a5e31a45b4ea6499bfe15638a2','Bo','person','review',NULL,1798227397265,NULL);
CREATE TABLE work_unit_links (
    unit_seq BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (unit_seq, sequence)
);
INSERT INTO "work_unit_links" VALUES(1,1,'02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d','{"at":"2026-12-25T19:36:37.276Z","best_answer":"yes","confidence":0.7,"format":"spine-review/1","key":"01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60/reading_review","maximum_reviews":3,"minimum_confidence":0.9,"minimum_reviews":2,"previous":null,"prior":0.7,"producer_competency_names":["reading"],"producer_name_sha256":"d31ccbc48475badd173071e110c2c8e4c466408111665e393f9c620c7512448d","reviewer_competency_names":["checking"],"sequence":1,"verdict":"continue","work_sha256":"e4f7b1e230bc4630ae5f3fd62bcd14cdc9f5d0c4ad985cbc295ec28101396329"}');
INSERT INTO "work_unit_links" VALUES(1,2,'071d5ffa8ca46c38a1a3592963e0a584d4f5576dca3d40fc4c78536eaba93e6a','{"agent_name_sha256":"0275a9b48eae1beb163db266c889142f81663ca32a92a325cc5b607066081399","answer":"yes","at":"2026-12-25T19:36:38.272Z","best_answer":"yes","confidence":0.844827,"format":"spine-review/1","previous":"02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d","score":0.7,"sequence":2,"slot":1,"trainer":false,"verdict":"continue"}');
INSERT INTO "work_unit_links" VALUES(1,3,'a6bdf8557ecff6ef51d8c4fa047965ce8df70ea7553921e23c059cc5c193fc9a','{"agent_name_sha256":"4d6948c713818d8996d10ec60d2019dfcfe3f9c448119c8193b5fa64c222cc8a","answer":"yes","at":"2026-12-25T19:36:38.278Z","best_answer":"yes","confidence":0.927027,"format":"spine-review/1","previous":"071d5ffa8ca46c38a1a3592963e0a584d4f5576dca3d40fc4c78536eaba93e6a","score":0.7,"sequence":3,"slot":2,"trainer":false,"verdict":"resolve"}');
INSERT INTO "work_unit_links" VALUES(2,1,'7f2a5abbc3577316174f86d2fc00c3857e17dee904e83f7fb5395f02f0754a86','{"at":"2026-12-25T19:36:38.287Z","best_answer":"yes","confidence":0.745405,"format":"spine-review/1","key":"01a2aeb4-8e8c-72a5-93b8-f6ecce4b1946/reading_review","maximum_reviews":3,"minimum_confidence":0.9,"minimum_reviews":2,"previous":null,"prior":0.745405,"producer_competency_names":["reading"],"producer_name_sha256":"d31ccbc48475badd173071e110c2c8e4c466408111665e393f9c620c7512448d","reviewer_competency_names":["checking"],"sequence":1,"verdict":"continue","work_sha256":"e4f7b1e230bc4630ae5f3fd62bcd14cdc9f5d0c4ad985cbc295ec28101396329"}');
INSERT INTO "work_unit_links" VALUES(2,2,'8ef19a5667c77770ba91e5226cd9a2381ff581b56090ae4ee36d2180f60cc486','{"agent_name_sha256":"0275a9b48eae1beb163db266c889142f81663ca32a92a325cc5b607066081399","answer":"yes","at":"2026-12-25T19:36:39.293Z","best_answer":"yes","confidence":0.895529,"format":"spine-review/1","previous":"7f2a5abbc3577316174f86d2fc00c3857e17dee904e83f7fb5395f02f0754a86","score":0.745405,"sequence":2,"slot":1,"trainer":false,"verdict":"continue"}');
CREATE TABLE work_units (
    seq INTEGER PRIMARY KEY,
    project_seq BIGINT NOT NULL,
    sha256 TEXT NOT NULL,
    idempotency_key TEXT,
    head TEXT NOT NULL,
    -- The head's verdict, or `abandoned` if its case ended first.
    state TEXT NOT NULL,
    month TEXT NOT NULL,
    -- If a case waits for it: which, and at which node.
    case_id TEXT,
    node TEXT,
    -- When the next of that node's reviewing agents may be asked, which one it is, and how often it has failed.
    due_at BIGINT,
    turn BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    question TEXT,
    work TEXT NOT NULL,
    UNIQUE (project_seq, sha256),
    UNIQUE (project_seq, idempotency_key)
);
INSERT INTO "work_units" VALUES(1,1,'02a6d584f4ab22d3e8a5dfd57ec17d4173c0d07e683d1d7db233be75e745381d',NULL,'a6bdf8557ecff6ef51d8c4fa047965ce8df70ea7553921e23c059cc5c193fc9a','resolve','2026-12','01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60','reading_review',NULL,0,0,'Does the complaint describe this fault?','{"fault":"damaged"}');
INSERT INTO "work_units" VALUES(2,1,'7f2a5abbc3577316174f86d2fc00c3857e17dee904e83f7fb5395f02f0754a86',NULL,'8ef19a5667c77770ba91e5226cd9a2381ff581b56090ae4ee36d2180f60cc486','continue','2026-12','01a2aeb4-8e8c-72a5-93b8-f6ecce4b1946','reading_review',NULL,0,0,'Does the complaint describe this fault?','{"fault":"damaged"}');
CREATE INDEX cases_due ON cases (lane, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX cases_by_state ON cases (state, seq);
CREATE INDEX cases_by_outcome ON cases (outcome, seq) WHERE outcome IS NOT NULL;
CREATE INDEX cases_superseding ON cases (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX events_by_case ON events (case_seq, seq);
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_pending ON outbox (case_seq) WHERE delivered_at IS NULL;
CREATE TRIGGER events_are_not_updated BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE TRIGGER events_are_not_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;
CREATE INDEX ledger_checkpoints_by_time ON ledger_checkpoints (signed_at, last_entry);
CREATE INDEX ledger_entries_by_workflow ON ledger_entries (workflow, entry);
CREATE INDEX ledger_entries_by_version ON ledger_entries (version, entry);
CREATE INDEX ledger_entries_by_outcome ON ledger_entries (outcome, entry);
CREATE INDEX ledger_people_by_person ON ledger_people (person, entry);
CREATE INDEX inbox_sessions_by_expiry ON inbox_sessions (expires_at);
CREATE INDEX adjustments_by_project ON adjustments (project_seq, seq);
CREATE INDEX adjustments_by_agent ON adjustments (agent_seq, seq);
CREATE INDEX work_units_by_month ON work_units (project_seq, month, state);
CREATE INDEX work_units_open ON work_units (project_seq, seq) WHERE state IN ('continue', 'add_review');
CREATE INDEX work_units_due ON work_units (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX work_units_by_case ON work_units (case_id, node) WHERE case_id IS NOT NULL;
COMMIT;
