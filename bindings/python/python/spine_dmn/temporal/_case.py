"""One case, as a Temporal workflow.

The policy is read once, by the first activity, into the record. Every later step starts from that record, so no deploy
can change a case that has begun. The tables run in activities, and this code only says what comes next.
"""

import asyncio
import json
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RawValue, RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, is_cancelled_exception

from .. import _native
from .._agents import Reply, Request
from ..errors import CaseError, SpineError
from ._converter import raw, text_of
from ._stage import ADVANCE, ASK, BEGIN, MOST_DECISION_BYTES, Event, Failure, Stage, size_of

# As in the server's standard tier.
CALL = timedelta(minutes=2)
HEARTBEAT = timedelta(seconds=10)
_ALL_CALLS = timedelta(minutes=15)
_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=1), maximum_interval=timedelta(minutes=5), maximum_attempts=8)

_TABLES = timedelta(minutes=2)


def refusal(error: SpineError) -> ApplicationError:
    """Its `type` is the error's code, and its details have the `node` and the `faults`."""
    details = []
    if isinstance(error, CaseError):
        faults = [{"path": fault.path, "message": fault.message} for fault in error.faults]
        details.append({"node": error.node, "faults": faults})
    return ApplicationError(str(error), *details, type=error.code, non_retryable=True)


# The sandbox would import the native module again for each case, and nothing here can leave the case.
# A start with too few or too many arguments is a `TypeError`, which Temporal would otherwise try again for ever.
@workflow.defn(name="SpineCase", sandboxed=False, failure_exception_types=[TypeError])
class SpineCase:
    """Takes `{"workflow", "input", "edges"?}`, and gives `outcome`, `reason`, `detail`, `verdicts` and `record`."""

    def __init__(self) -> None:
        self._stage: Stage | None = None
        self._decision: Event | None = None
        """One that has been accepted, and has yet to move the case on."""

    @workflow.run
    async def run(self, case: RawValue) -> RawValue:
        stage = await self._step(BEGIN, text_of(case, "invalid-facts"), _now())
        while stage.ending is None:
            try:
                stage = await (self._ask_agents(stage) if stage.requests else self._ask_person(stage))
            except asyncio.CancelledError:
                stage = self._stage or stage
                if stage.ending is None:
                    stage = await self._step(ADVANCE, stage, Event(_now()))
        await workflow.wait_condition(workflow.all_handlers_finished)
        return raw(f'{stage.ending.removesuffix("}")},"record":{json.dumps(stage.record, ensure_ascii=False)}}}')

    @workflow.query
    def question(self) -> RawValue:
        """What the person is asked, or null if the case is not waiting for one."""
        stage = self._waiting()
        return raw(stage.question if stage and stage.question else "null")

    @workflow.update
    async def decide(self, decision: RawValue) -> RawValue:
        """Takes what `spine run --answer` does, and perhaps the `node`. Gives the next question, or null."""
        self._decision = mine = Event(_now(), decision=text_of(decision, "invalid-decision"))
        await workflow.wait_condition(lambda: self._decision is not mine)
        return self.question()

    @decide.validator
    def _check(self, decision: RawValue) -> None:
        stage = self._waiting()
        if stage is None or stage.record is None:
            raise ApplicationError("the case is not waiting for a decision", type="not-waiting")
        text = text_of(decision, "invalid-decision")
        if size_of(text) > MOST_DECISION_BYTES:
            why = f"a decision is at most {MOST_DECISION_BYTES // 1000} kB: shorten its reason"
            raise ApplicationError(why, type="invalid-decision")
        try:
            _native.check_decision(stage.record, text, _now())
        except SpineError as error:
            raise refusal(error) from None

    def _waiting(self) -> Stage | None:
        is_waiting = self._stage is not None and self._stage.question is not None and self._decision is None
        return self._stage if is_waiting else None

    async def _step(self, activity: str, *arguments: object) -> Stage:
        """A step that has begun is finished, so that a cancellation cannot lose an answer or a decision."""
        step = workflow.start_local_activity(
            activity, args=arguments, result_type=Stage, start_to_close_timeout=_TABLES
        )
        is_cancelled = False
        while not step.done():
            try:
                await workflow.wait_condition(step.done)
            except asyncio.CancelledError:
                is_cancelled = True
        try:
            stage: Stage = step.result()
        except ActivityError as failed:
            raise (failed.cause or failed) from None
        self._stage, self._decision = stage, None
        if is_cancelled and stage.ending is None:
            return await self._step(ADVANCE, stage, Event(_now()))
        return stage

    async def _ask_person(self, stage: Stage) -> Stage:
        try:
            await workflow.wait_condition(lambda: self._decision is not None)
        except asyncio.CancelledError:
            if self._decision is not None:
                await self._step(ADVANCE, stage, self._decision)
            raise
        return await self._step(ADVANCE, stage, self._decision)

    async def _ask_agents(self, stage: Stage) -> Stage:
        events = await asyncio.gather(*(_call(stage.workflow, request) for request in stage.requests))
        # Good answers go first, so that the record of a failed case keeps them. An outage goes last.
        events.sort(
            key=lambda event: (1 + (event.failure.reason == "agent-unreachable") if event.failure else 0, event.at)
        )
        for event in events:
            if stage.ending is None:
                stage = await self._step(ADVANCE, stage, event)
        return stage


async def _call(name: str, request: Request) -> Event:
    try:
        reply: Any = await workflow.execute_activity(
            ASK,
            args=[name, request],
            result_type=Reply,
            start_to_close_timeout=CALL + HEARTBEAT,
            schedule_to_close_timeout=_ALL_CALLS,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=_RETRIES,
            summary=request.node,
        )
    except ActivityError as failed:
        if is_cancelled_exception(failed):
            raise asyncio.CancelledError from None
        reason = failed.cause.type if isinstance(failed.cause, ApplicationError) else None
        why = getattr(failed.cause, "message", str(failed))
        return Event(_now(), request.node, failure=Failure(reason or "agent-unreachable", why))
    return Event(_now(), request.node, reply=reply)


def _now() -> str:
    return workflow.now().isoformat()
