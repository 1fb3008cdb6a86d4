"""Running a workflow one step at a time, and replaying its record.

A step is its record and nothing more, so it can be stored, pickled, or answered again after an error.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from . import _native
from ._agents import Reply, Request
from ._results import Verdict, verdicts_of
from ._source import StrPath
from .errors import Unreadable

Record = str | bytes | os.PathLike[str]
"""Its JSON, or the path of that. A string is a path if it ends in `.json`."""


@dataclass(frozen=True)
class _Parked:
    record: str = field(repr=False)
    """The run so far, to store and `resume` later."""

    def stop(self, why: str, *, now: datetime | None = None) -> str:
        """Ends the run with no verdict, and gives the record that says so."""
        return _native.stop(self.record, why, instant(now))


@dataclass(frozen=True)
class AskAgent(_Parked):
    """A run that waits for agents. Its requests do not depend on each other."""

    requests: list[Request]

    def answer(self, node: str, reply: object, *, now: datetime | None = None) -> "Step":
        """Takes an answer through its node's gate.

        It is a model's `Reply`, or else is recorded as supplied: JSON text, or a value.

        Raises `GateRejected`, or the error of a table that then fails, with the record of a run that ends so.
        """
        if isinstance(reply, Reply):
            text, origin = reply.text, (reply.model, reply.prompt_sha256)
        else:
            text, origin = reply if isinstance(reply, str) else _native.to_json(reply), None
        return step_of(_native.answer(self.record, node, text, origin, instant(now)))

    def skip_draft(self) -> "Step":
        """Goes on to the person without their draft."""
        return step_of(_native.skip_draft(self.record))


@dataclass(frozen=True)
class AskPerson(_Parked):
    """A run that waits for a named person."""

    node: str
    role: str | None
    inputs: list[dict[str, Any]]
    """What bears on the decision: each has a `name`, an `origin` and a `value`."""
    outputs: list[dict[str, Any]]
    """What they decide: each has a `name`, what is `recommended`, its `domain`, `may_override` and `from_model`."""
    matched_rule_index: int | None
    matched_rule_annotation: str | None
    draft: dict[str, Any] | None

    def decide(self, decision: Mapping[str, Any], *, now: datetime | None = None) -> "Step":
        """Takes `{"decided_by", "accept": True}` or `{"decided_by", "outputs", "reason"}`, and perhaps `confirm`.

        Raises `InvalidDecision` if the node does not permit it.
        """
        return step_of(_native.decide(self.record, decision, instant(now)))


@dataclass(frozen=True)
class Done:
    """A run in which every node has its verdict."""

    record: str = field(repr=False)
    verdicts: dict[str, Verdict]


Step = AskAgent | AskPerson | Done


@dataclass(frozen=True)
class Replayed:
    """A record that is whole, and whose every node came out as it was recorded."""

    status: str
    """`completed`, `waiting`, `failed` or `no-determination`."""
    sha256: str
    record: str = field(repr=False)
    verdicts: dict[str, Verdict]
    """There are none unless the run completed."""


def instant(now: datetime | None) -> str:
    return (datetime.now(timezone.utc) if now is None else now).isoformat()


def step_of(taken: tuple[str, str, Any]) -> Step:
    kind, record, content = taken
    if kind == "agent":
        return AskAgent(record, [Request(**request) for request in content])
    if kind == "person":
        return AskPerson(record, **content)
    return Done(record, verdicts_of(content))


def _bytes_of(record: Record) -> bytes:
    if isinstance(record, os.PathLike) or (isinstance(record, str) and record.endswith(".json")):
        try:
            return Path(record).read_bytes()
        except OSError as why:
            raise Unreadable(f"cannot read {record}: {why.strerror}") from why
    return record.encode(errors="surrogatepass") if isinstance(record, str) else record


def resume(record: Record) -> Step:
    """Takes up a waiting run, under the policy that it began with. Resume only what comes from storage you trust."""
    return step_of(_native.resume(_bytes_of(record)))


def replay(record: Record) -> Replayed:
    """Computes a run again from its record alone. Raises `DamagedRecord` if anything differs."""
    status, sha256, canonical, verdicts = _native.replay(_bytes_of(record))
    return Replayed(status, sha256, canonical, verdicts_of(verdicts))


def save(record: str, path: StrPath) -> None:
    """Writes a record so that the file is either whole or absent, and only its owner can read it."""
    _native.save(record, path)
