"""The workflows in a folder, and the activities that run their tables and call their agents."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, astuple
from datetime import timedelta
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from .. import _native
from .._agents import Reply, Request
from .._source import StrPath
from .._values import names
from ..errors import AgentError, InvalidFacts, PolicyError
from ._case import CALL, HEARTBEAT, SpineCase, refusal
from ._stage import ADVANCE, ASK, BEGIN, MOST_ENDED_BYTES, MOST_POLICY_BYTES, MOST_WAITING_BYTES, Event, Stage, size_of

_MOST_CALLS = 32

_logger = logging.getLogger("spine_dmn.temporal")


class Deployment:
    """Every workflow in or below a folder. They must pass `spine check`, and need nothing that only the server has."""

    def __init__(self, folder: StrPath, *, allow: str | Iterable[str] = ()) -> None:
        deployed = _native.deploy(Path(folder).absolute(), names(allow), MOST_POLICY_BYTES)
        self._workflows = deployed["workflows"]
        self._folders = deployed["folders"]
        self._agents = deployed["agents"]
        # A slow agent must not keep the tables of other cases waiting for a thread.
        self._callers = ThreadPoolExecutor(_MOST_CALLS, thread_name_prefix="spine-agent")
        if deployed["warnings"]:
            _logger.warning("%s", deployed["warnings"].rstrip())
        for name, agents in self._agents.items():
            for path, agent in agents.items():
                try:
                    agent.ready()
                except AgentError as why:
                    _logger.warning("`%s` can only take supplied answers in place of %s: %s", name, path, why)

    def worker(self, client: Client, task_queue: str, **options: Any) -> Worker:
        """A worker that runs their cases. `options` are those of Temporal's `Worker`."""
        activities: list[Callable[..., Any]] = [self._begin, self._advance, self._ask]
        options = {"max_concurrent_activities": _MOST_CALLS, **options}
        return Worker(client, task_queue=task_queue, workflows=[SpineCase], activities=activities, **options)

    @activity.defn(name=BEGIN)
    async def _begin(self, case: str, now: str) -> Stage:
        try:
            return _stage(*await asyncio.to_thread(_native.begin_case, self._workflows, case, now))
        except InvalidFacts as error:
            raise refusal(error) from None

    @activity.defn(name=ADVANCE)
    async def _advance(self, stage: Stage, event: Event) -> Stage:
        # No error here is about the case, so Temporal tries again until a worker can take the step.
        return _stage(stage.workflow, stage.edges, await asyncio.to_thread(_after, stage, event))

    @activity.defn(name=ASK)
    async def _ask(self, name: str, request: Request) -> Reply:
        def ask() -> Reply:
            return Reply(*self._agent(name, request.agent).ask(request.facts, request.schema, CALL.seconds))

        call = asyncio.get_running_loop().run_in_executor(self._callers, ask)
        # By these, Temporal soon learns of a worker that has died.
        while not call.done():
            activity.heartbeat()
            await asyncio.wait([call], timeout=HEARTBEAT.seconds / 3)
        try:
            reply = call.result()
        except AgentError as error:
            wait = timedelta(seconds=error.retry_after) if error.retry_after else None
            is_lasting = error.code != "agent-unreachable"
            raise ApplicationError(
                str(error), type=error.code, non_retryable=is_lasting, next_retry_delay=wait
            ) from None
        if size_of(asdict(reply)) > MOST_WAITING_BYTES:
            raise ApplicationError("the answer is too large for Temporal", type="gate-rejected", non_retryable=True)
        return reply

    def _agent(self, name: str, path: str) -> _native.Agent:
        """Agents' files may hold keys, so no record has them: a case of any version calls today's file at that path."""
        known = self._agents.get(name, {}).get(path)
        try:
            return known or _native.Agent(Path(self._folders[name], path))
        except (KeyError, PolicyError):
            # During a deploy, another worker may still have it.
            raise ApplicationError(f"{path} of `{name}` is no longer deployed", type="agent-unreachable") from None


def _after(stage: Stage, event: Event) -> "_native._Stage":
    parked = stage.record or ""
    if event.reply is not None:
        return _native.take_reply(parked, stage.edges, event.node, astuple(event.reply), event.at)
    if event.failure is not None:
        return _native.take_failure(parked, stage.edges, event.node, event.failure.reason, event.failure.why, event.at)
    if event.decision is not None:
        return _native.take_decision(parked, stage.edges, event.decision, event.at)
    return _native.cancel_case(parked, event.at)


def _stage(name: str, edges: str, reached: "_native._Stage") -> Stage:
    requests = [Request(**request) for request in reached["requests"]]
    stage = Stage(name, edges, reached["record"], requests, reached["question"], reached["ending"])
    limit = MOST_WAITING_BYTES if stage.ending is None else MOST_ENDED_BYTES
    if size_of(asdict(stage)) <= limit:
        return stage
    why = f"the case needs more than {limit // 1000} kB in Temporal's history: split it, or use spine-server"
    ending = {"outcome": "withhold", "reason": "too-costly", "detail": why, "verdicts": None}
    return Stage(name, "{}", None, ending=json.dumps(ending))
