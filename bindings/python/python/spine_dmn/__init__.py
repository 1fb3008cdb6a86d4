"""Spine's decision tables and workflows, from Python.

policy = spine_dmn.load("tables/shipping.dmn.yaml")
policy.evaluate({"order": {"grams": 42500, "zone": "home"}}).outputs["fee"]
"""

from ._agents import Agent, Reply, Request
from ._policy import Policy, load
from ._questions import Backtest, Checked, Diff, backtest, check, diff
from ._results import Alternative, Alternatives, Partial, Result, Verdict, Waiting
from ._steps import AskAgent, AskPerson, Done, Replayed, Step, replay, resume, save
from .errors import (
    AgentError,
    AgentUnreachable,
    Arithmetic,
    BrokenInvariant,
    CaseError,
    DamagedRecord,
    Fault,
    Finding,
    GateRejected,
    InternalError,
    InvalidDecision,
    InvalidFacts,
    InvalidOutput,
    MultipleMatch,
    NoMatch,
    PolicyError,
    SpineError,
    TooCostly,
    Unreadable,
    UsageError,
)

__all__ = [
    "Agent",
    "AgentError",
    "AgentUnreachable",
    "Alternative",
    "Alternatives",
    "Arithmetic",
    "AskAgent",
    "AskPerson",
    "Backtest",
    "BrokenInvariant",
    "CaseError",
    "Checked",
    "DamagedRecord",
    "Diff",
    "Done",
    "Fault",
    "Finding",
    "GateRejected",
    "InternalError",
    "InvalidDecision",
    "InvalidFacts",
    "InvalidOutput",
    "MultipleMatch",
    "NoMatch",
    "Partial",
    "Policy",
    "PolicyError",
    "Replayed",
    "Reply",
    "Request",
    "Result",
    "SpineError",
    "Step",
    "TooCostly",
    "Unreadable",
    "UsageError",
    "Verdict",
    "Waiting",
    "backtest",
    "check",
    "diff",
    "load",
    "replay",
    "resume",
    "save",
]
