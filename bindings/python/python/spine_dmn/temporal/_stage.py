"""What passes between a case's workflow and its activities. All of it is kept in Temporal's history."""

import json
from dataclasses import dataclass, field

from .._agents import Reply, Request

BEGIN = "spine_begin"
ADVANCE = "spine_advance"
ASK = "spine_ask"

# Temporal takes 2 MB in a payload, and 4 MB in a message, which may hold a case's last stage and its result.
MOST_ENDED_BYTES = 1_500_000
# Each of these leaves room for what comes after it.
MOST_WAITING_BYTES = 1_400_000
MOST_POLICY_BYTES = 1_200_000
MOST_DECISION_BYTES = 30_000


def size_of(payload: object) -> int:
    return len(json.dumps(payload))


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
