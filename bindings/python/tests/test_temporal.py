"""A real `temporal server start-dev`, and workers in processes of their own."""

import asyncio
import json
import os
import random
import subprocess
import time
import urllib.request
import uuid
from datetime import timedelta
from decimal import Decimal

import pytest
from temporalio.client import Client, WorkflowFailureError, WorkflowHistory, WorkflowUpdateFailedError
from temporalio.converter import DataConverter
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import Replayer

import spine_dmn
from hosts import INSTRUCTIONS, KEY, WORKFLOW, Model, Processes, deploy, free_port, worker_command
from spine_dmn.temporal import SpineCase, data_converter
from support import SAMPLE, STORED, as_json, case_file, exact, program, run_page, spine

ACCEPT = {"decided_by": "Ada", "accept": True}
TERMS = "{minimum_reviews: 1, maximum_reviews: 2, minimum_confidence: 0.9}"


@pytest.fixture(scope="module")
def address():
    port = free_port()
    with Processes() as processes:
        processes.start(["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)])
        yield f"127.0.0.1:{port}"


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


class Queue:
    """A task queue of a test's own."""

    def __init__(self, address, processes):
        self.address, self.processes, self.name = address, processes, str(uuid.uuid4())

    def worker(self, folder):
        return self.processes.start(worker_command(folder, self.address, self.name))[0]

    def run(self, test, **options):
        async def connected():
            self.client = await Client.connect(self.address, **{"data_converter": data_converter, **options})
            return await asyncio.wait_for(test(), 400)

        return asyncio.run(connected())

    async def start(self, case):
        return await self.client.start_workflow("SpineCase", case, id=str(uuid.uuid4()), task_queue=self.name)


@pytest.fixture
def queue(address):
    with Processes() as processes:
        yield Queue(address, processes)


def refund(total, letter="broken", **more):
    return {"workflow": "refund", "input": {"order": {"total": total}, "letter": letter}, **more}


async def question_of(handle):
    while True:
        try:
            if question := await handle.query("question", rpc_timeout=timedelta(seconds=15)):
                return question
        except RPCError as error:
            # A query may have gone to a worker that was then killed.
            if error.status == RPCStatusCode.NOT_FOUND:
                raise
        await asyncio.sleep(0.5)


async def refusal_of(handle, decision):
    with pytest.raises(WorkflowUpdateFailedError) as raised:
        await handle.execute_update("decide", decision)
    return raised.value.cause


def outputs_of(verdicts):
    return verdicts and {node: verdict["outputs"] for node, verdict in verdicts.items()}


def test_a_sample_runs_with_temporals_own_converter(queue, tmp_path):
    queue.worker(SAMPLE)
    facts, excuse, decision = (
        json.loads(as_json(case_file("tcf-compliance", name))) for name in ["facts", "excuse", "decision"]
    )

    async def test():
        handle = await queue.start({"workflow": "tcf_compliance", "input": facts, "edges": {"excuse": excuse}})
        assert (await question_of(handle))["node"] == "delegate"
        assert await handle.execute_update("decide", decision) is None
        motor = await queue.start({"workflow": "motor", "input": json.loads(as_json(case_file("motor", "facts")))})
        assert (await motor.result())["outcome"] == "emit"
        return await handle.result()

    result = queue.run(test, data_converter=DataConverter.default)
    assert (result["outcome"], result["verdicts"]["delegate"]["outputs"]["finding"]) == ("emit", "reasonable_excuse")
    (tmp_path / "record.json").write_text(result["record"])
    assert spine("replay", tmp_path / "record.json", "--format", "json")[0]["verdicts"] == result["verdicts"]


def test_the_manuals_example_runs(queue, tmp_path):
    queue.worker(SAMPLE)
    run_page("docs/temporal.md", tmp_path, [("127.0.0.1:7233", queue.address), ('"spine"', repr(queue.name))])


def test_a_decision_is_validated_and_only_one_is_taken(queue, model, tmp_path):
    queue.worker(deploy(tmp_path, model, 1))
    total = Decimal("123.4567890123456789012345")

    async def test():
        handle = await queue.start(refund(total))
        question = await question_of(handle)
        assert (question["role"], question["draft"], question["outputs"][1]["recommended"]) == (
            "Manager",
            {"note": "Pay it"},
            total,
        )
        for decision, path in [
            ({"accept": True}, "/decided_by"),
            ("yes", ""),
            ({**ACCEPT, "node": "offer"}, "/node"),
            ({"decided_by": "Ada", "outputs": {"action": "pay"}}, "/reason"),
            ({"decided_by": "Ada", "outputs": {"action": "double"}, "reason": "A"}, "/outputs/action"),
            ({"decided_by": "Ada", "outputs": {"parts": 0}, "reason": "A"}, "/outputs"),
        ]:
            refusal = await refusal_of(handle, decision)
            assert (refusal.type, refusal.details[0]["faults"][0]["path"]) == ("invalid-decision", path)
        for unfit in [b"\xff", {**ACCEPT, "reason": "é" * 300_000}]:
            assert (await refusal_of(handle, unfit)).type == "invalid-decision"

        rivals = [
            handle.execute_update("decide", {**ACCEPT, "decided_by": name, "node": "approval"}) for name in "ABCD"
        ]
        answers = await asyncio.gather(*rivals, return_exceptions=True)
        [winner] = [name for name, answer in zip("ABCD", answers) if answer is None]
        result = await handle.result()
        assert result["verdicts"]["approval"]["decision"]["decided_by"] == winner
        assert result["verdicts"]["payment"]["outputs"] == {"each": total}
        assert await handle.query("question") is None

        history = b"".join(event.SerializeToString() for event in (await handle.fetch_history()).events)
        assert [text.encode() in history for text in ["Pay it", KEY, INSTRUCTIONS, "double"]] == [
            True,
            False,
            False,
            False,
        ]

    queue.run(test)


def test_each_case_ends_as_it_does_on_the_server(queue, model, tmp_path):
    folder = deploy(tmp_path / "policy", model, 1)
    queue.worker(folder)
    cases = [
        refund(5),
        refund(5, "unwanted"),
        refund(5, "prose"),
        refund(5, "refusal"),
        refund(5, "down"),
        refund(5, "busy"),
        refund(5, "down", edges={"reading": {"cause": "broken"}}),
        refund(5, edges={"reading": {"cause": "other"}}),
    ]

    async def test():
        return await asyncio.gather(*[(await queue.start(case)).result() for case in cases])

    results = queue.run(test)
    assert (model.calls["down"], model.calls["busy"], model.calls["prose"]) == (8, 2, 1)
    found = [(result["outcome"], result["reason"], outputs_of(result["verdicts"])) for result in results]
    assert found == on_the_server(queue.processes, tmp_path, folder, cases)
    assert {outcome for outcome, *_ in found} == {"emit", "held", "withhold", "failed_infra"}
    for result in results:
        assert spine_dmn.replay(result["record"]).status == (
            "completed" if result["outcome"] in ["emit", "held"] else "failed"
        )


def on_the_server(processes, scratch, folder, cases):
    token = "0" * 64
    (scratch / "limits.yaml").write_text("tiers: {standard: {attempts: 2, backoff: 10ms}}")
    command = [
        program("spine-server"),
        "serve",
        "--workflows",
        folder,
        "--listen",
        "127.0.0.1:0",
        "--config",
        "limits.yaml",
    ]
    _, line = processes.start(command, cwd=scratch, env={**os.environ, "SPINE_ADMIN_TOKEN": token})

    def api(path, body=None):
        request = urllib.request.Request(
            f"{line.split()[-1]}/api/v1/{path}", body, {"Authorization": f"Bearer {token}"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return exact(response.read())

    def ending(place, case):
        case = api("cases", as_json({**case, "idempotency_key": str(place)}).encode())
        while (case := api(f"cases/{case['id']}"))["state"] != "terminal":
            time.sleep(0.05)
        return case["outcome"], case["reason"], outputs_of(case.get("verdicts"))

    return [ending(place, case) for place, case in enumerate(cases)]


def test_a_person_is_asked_without_a_bad_draft_and_a_cancelled_case_has_a_record(queue, model, tmp_path):
    queue.worker(deploy(tmp_path, model, 1))

    async def test():
        with_person, with_agent = await queue.start(refund(777)), await queue.start(refund(5, "down"))
        assert (await question_of(with_person))["draft"] is None
        assert (await refusal_of(with_agent, ACCEPT)).type == "not-waiting"
        for handle, status in [(with_agent, "failed"), (with_person, "no-determination")]:
            await handle.cancel()
            result = await handle.result()
            assert (result["outcome"], result["verdicts"]) == ("cancelled", None)
            assert spine_dmn.replay(result["record"]).status == status

    queue.run(test)


def test_a_bad_case_fails_at_once(queue, model, tmp_path):
    queue.worker(deploy(tmp_path, model, 1))

    async def test():
        for case, said in [
            (refund("5"), "/order/total: expected a number"),
            ({**refund(5), "workflow": "refunds"}, "did you mean `refund`"),
            (refund(5, edges={"offer": {}}), "/edges/offer: there is no such node with an agent"),
            (refund(5, answers={}), "/answers: there is no such key"),
            ([], "expected an object"),
            (None, "expected a JSON object"),
        ]:
            with pytest.raises(WorkflowFailureError) as raised:
                await (await queue.start(case)).result()
            assert (raised.value.cause.type, said in raised.value.cause.message) == ("invalid-facts", True), (
                raised.value.cause
            )
        with pytest.raises(WorkflowFailureError) as raised:
            await queue.client.execute_workflow("SpineCase", id=str(uuid.uuid4()), task_queue=queue.name)
        assert raised.value.cause.type == "TypeError"
        result = await (await queue.start(refund(5, "x" * 900_000))).result()
        assert (result["outcome"], result["reason"], result["record"]) == ("withhold", "too-costly", None)

    queue.run(test)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("lifecycle:", "lifecycle:\n  key: [letter]", "`lifecycle.key`, which only `spine-server` has"),
        ("lifecycle:", "lifecycle:\n  tier: exception", "the tier `exception`, which only `spine-server` has"),
        ("reading.json}", f"reading.json}}, work_unit: {TERMS}", "`work_unit`, which only `spine-server` has"),
        pytest.param("lifecycle:", f"source: {'ж' * 250_000}\nlifecycle:", "more than 1200 kB", id="large"),
        ("inputs: [offer]", "inputs: [ofer]", "there is no fact or node `ofer`"),
    ],
)
def test_a_workflow_that_needs_the_server_is_refused(model, tmp_path, old, new, said):
    (deploy(tmp_path, model, 1) / "workflow.yaml").write_text(WORKFLOW.replace(old, new))
    ran = subprocess.run(
        worker_command(tmp_path, f"127.0.0.1:{free_port()}", "q"), capture_output=True, text=True, check=False
    )
    assert (ran.returncode, said in ran.stderr, "workflow.yaml:" in ran.stderr) == (2, True, True), ran.stderr


def test_a_stored_history_replays():
    history = WorkflowHistory.from_json("stored", (STORED / "history.json").read_text())
    assert asyncio.run(Replayer(workflows=[SpineCase]).replay_workflow(history)).replay_failure is None


def test_no_case_is_lost_or_decided_twice_while_workers_die_and_the_policy_changes(queue, model, tmp_path):
    folder, rng = deploy(tmp_path, model, 1), random.Random(4)
    workers = [queue.worker(folder), queue.worker(folder)]
    kills = 0

    async def replace(place):
        nonlocal kills
        workers[place].kill()
        kills += 1
        workers[place] = await asyncio.to_thread(queue.worker, folder)

    async def kill_workers(times):
        for _ in range(times):
            await asyncio.sleep(rng.uniform(0.3, 1.5))
            await replace(rng.randrange(2))

    async def begin(number, delay):
        """One in two waits for a person, and the model fails the first call of one in four."""
        await asyncio.sleep(delay)
        total = 1000 + number if number % 2 else Decimal(number + 1) / 10
        handle = await queue.start(refund(total, f"{'busy' if number % 4 == 0 else 'broken'} {number}"))
        await (question_of(handle) if number % 2 else handle.result())
        return handle, total

    async def decide(handle, name):
        while True:
            try:
                await handle.execute_update("decide", {**ACCEPT, "decided_by": name}, id=name)
            except WorkflowUpdateFailedError as refused:
                assert refused.cause.type == "not-waiting"
                return None
            except RPCError as error:
                if error.status == RPCStatusCode.NOT_FOUND:
                    return None
            else:
                return name

    async def end(number, version, handle, total):
        await asyncio.sleep(rng.uniform(0, 8))
        winners = (
            set(await asyncio.gather(decide(handle, "Ada"), decide(handle, "Bo"))) - {None} if number % 2 else {None}
        )
        result = await handle.result()
        replayed = spine_dmn.replay(result["record"])
        assert (result["outcome"], replayed.verdicts["payment"].outputs) == ("emit", {"each": total * version})
        assert outputs_of(result["verdicts"]) == {node: verdict.outputs for node, verdict in replayed.verdicts.items()}
        assert winners == {(replayed.verdicts["approval"].decision or {}).get("decided_by")}
        events = (await handle.fetch_history()).events
        assert (
            sum(event.HasField("workflow_execution_update_accepted_event_attributes") for event in events) == number % 2
        )
        return handle.id

    async def test():
        _, *old = await asyncio.gather(kill_workers(5), *(begin(number, number / 12) for number in range(100)))
        deploy(tmp_path, model, 2)
        await replace(0)
        await replace(1)

        async def whole(number):
            return await end(number, 2, *await begin(number, (number - 100) / 12))

        endings = [end(number, 1, *case) for number, case in enumerate(old)] + [
            whole(number) for number in range(100, 200)
        ]
        return (await asyncio.gather(kill_workers(8), *endings))[1:]

    assert (len(set(queue.run(test))), kills) == (200, 15)
