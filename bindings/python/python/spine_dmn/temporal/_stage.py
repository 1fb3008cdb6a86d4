"""What passes between a case's workflow and its activities. All of it is kept in Temporal's history."""

from dataclasses import dataclass, field

from .._agents import Reply, Request

BEGIN = "spine_begin"
ADVANCE = "spine_advance"
ASK = "spine_ask"


@dataclass
class Stage:
    """Where a case has got to. It waits for `requests` or on a `question`, or else has its `ending`."""

    workflow: str
    edges: str
    """The answers that were supplied, as JSON. A draft is not wanted until its person is."""
    record: str | None
    """There is none if it was too large for Temporal."""
    requests: list[Request] = field(default_factory=list)
    question: str | None = None
    ending: str | None = None


@dataclass
class Failure:
    reason: str
    why: str


@dataclass
class Event:
    """What has happened to a case. With no reply, failure or decision, it has been cancelled."""

    at: str
    node: str = ""
    reply: Reply | None = None
    failure: Failure | None = None
    decision: str | None = None
