"""Runs, and their records."""

import pickle
from datetime import datetime, timezone

import pytest

import spine_dmn
from support import ROOT, SAMPLE, case_file, plain, spine, write

NOW = datetime(2027, 1, 2, 3, 4, 5, tzinfo=timezone.utc)


def hardship():
    return spine_dmn.load(SAMPLE / "loan-hardship").start(case_file("loan-hardship", "facts"), now=NOW)


def test_a_run_writes_a_record_that_the_command_replays(tmp_path):
    step = hardship()
    assert [request.node for request in step.requests] == ["hardship", "evidence", "vulnerability"]
    while isinstance(step, spine_dmn.AskAgent):
        node = step.requests[-1].node
        step = pickle.loads(pickle.dumps(step.answer(node, case_file("loan-hardship", node), now=NOW)))
    assert (step.node, step.role, list(step.draft)) == ("outcome", "Hardship officer", ["reasons"])
    assert spine_dmn.resume(step.record) == step

    with pytest.raises(spine_dmn.InvalidDecision) as raised:
        step.decide({"accept": True})
    assert (raised.value.node, raised.value.path, raised.value.record) == ("outcome", "/decided_by", None)
    done = step.decide(case_file("loan-hardship", "decision"), now=NOW)

    path = tmp_path / "records/run.json"
    spine_dmn.save(done.record, path)
    assert path.stat().st_mode & 0o077 == 0
    [replayed] = spine("replay", path, "--format", "json")
    assert replayed["verdicts"]["outcome"]["decision"]["at"] == "2027-01-02T03:04:05.000Z"
    outputs = {node: plain(verdict.outputs) for node, verdict in done.verdicts.items()}
    assert outputs == {node: verdict["outputs"] for node, verdict in replayed["verdicts"].items()}
    assert spine_dmn.replay(path).verdicts == done.verdicts
    assert spine_dmn.backtest(SAMPLE / "loan-hardship", records=path.parent).unchanged == 1


def test_a_run_that_ends_without_a_verdict_has_a_record():
    step = hardship()
    with pytest.raises(spine_dmn.GateRejected) as raised:
        step.answer("evidence", spine_dmn.Reply("It looks fine", "some/model", "0" * 64))
    for record in [raised.value.record, step.stop("withdrawn")]:
        assert (spine_dmn.replay(record).status, spine_dmn.replay(record).verdicts) == ("failed", {})
        with pytest.raises(spine_dmn.DamagedRecord, match="not waiting"):
            spine_dmn.resume(record)


def test_a_changed_record_is_refused():
    with pytest.raises(spine_dmn.DamagedRecord, match="a value has been changed"):
        spine_dmn.replay(hardship().record.replace("03:04:05", "03:04:06"))


def test_stored_records_replay():
    records = [path for path in (ROOT / "tests/stored").rglob("*.json") if "spine-record/1" in path.read_text()]
    assert records
    for path in records:
        assert spine_dmn.replay(path).status == spine("replay", path, "--format", "json")[0]["status"]


def test_a_time_must_be_an_instant():
    with pytest.raises(spine_dmn.UsageError, match="time zone"):
        spine_dmn.load(SAMPLE / "motor").start(case_file("motor", "facts"), now=NOW.replace(tzinfo=None))


def test_an_agent_is_asked_and_the_record_names_it(tmp_path):
    step = hardship()
    answer = SAMPLE / "loan-hardship/case/hardship.json"
    write(
        tmp_path,
        good_yaml={"name": "good", "command": ["cat", str(answer)]},
        bad_yaml="{name: bad, command: ['false']}",
    )
    reply = spine_dmn.Agent(tmp_path / "good.yaml").ask(step.requests[0])
    assert '"model":"command/cat"' in step.answer("hardship", reply).record
    with pytest.raises(spine_dmn.AgentError) as raised:
        spine_dmn.Agent(tmp_path / "bad.yaml").ask(step.requests[0])
    assert raised.value.code == "agent-unreachable"
