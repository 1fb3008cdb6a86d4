"""What Spine raises. Every exception has a `code`, and can be pickled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._values import json_lines


@dataclass(frozen=True)
class Finding:
    """A fault in a policy's files, or something that the prover found. Lines and columns count from 1."""

    code: str
    severity: str
    message: str
    file: str
    line: int
    column: int
    help: str
    details: dict[str, Any]
    """The other keys that `spine check --format json` gives it, such as `example` and `facts`."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}[{self.code}]: {self.message}"


@dataclass(frozen=True)
class Fault:
    """One reason why a value was refused."""

    path: str
    """A JSON pointer, such as `/order/grams`."""
    message: str


class SpineError(Exception):
    """The base of them all."""

    code = "error"


class UsageError(SpineError, ValueError):
    """What was asked makes no sense."""

    code = "usage"


class Unreadable(SpineError, OSError):
    """A record, a file of cases or a stream of rows cannot be read."""

    code = "unreadable"


class InternalError(SpineError):
    """A bug in Spine."""

    code = "internal"


class PolicyError(SpineError):
    """A policy does not pass its checks. Its `code`, `file`, `line` and `column` are those of the first error."""

    findings: Sequence[Finding] = ()
    file = ""
    line = 0
    column = 0


class AgentError(SpineError):
    """An agent gave no answer. Only one whose `code` is `agent-unreachable` is worth asking again."""

    retry_after: float | None = None
    """The seconds that its server asked for, if it said."""


class CaseError(SpineError):
    """A case has no verdict."""

    node: str | None = None
    faults: Sequence[Fault] = ()
    row: int | None = None
    """Its place in a frame, counted from 0."""
    record: str | None = None
    """That of the run which this error ended."""

    @property
    def path(self) -> str | None:
        """Where the first fault is, as a JSON pointer."""
        return self.faults[0].path if self.faults else None

    def __str__(self) -> str:
        return super().__str__() if self.row is None else f"row {self.row}: {super().__str__()}"


class InvalidFacts(CaseError, ValueError):
    """The facts do not fit their types or their schemas."""

    code = "invalid-facts"


class NoMatch(CaseError):
    """No rule matches, and the table has no default."""

    code = "no-match"


class MultipleMatch(CaseError):
    """Two rules clash."""

    code = "multiple-match"


class Arithmetic(CaseError, ArithmeticError):
    """Division by zero, overflow, or a date that does not exist."""

    code = "arithmetic"


class InvalidOutput(CaseError):
    """A computed output is outside its declared domain."""

    code = "invalid-output"


class BrokenInvariant(CaseError):
    """A verdict would break an invariant that is checked at run time."""

    code = "broken-invariant"


class GateRejected(CaseError):
    """An agent's answer does not fit its gate."""

    code = "gate-rejected"


class AgentUnreachable(CaseError):
    """An edge node has no answer."""

    code = "agent-unreachable"


class InvalidDecision(CaseError, ValueError):
    """A person's decision is not one that the node permits."""

    code = "invalid-decision"


class DamagedRecord(CaseError):
    """A record is damaged, or does not replay."""

    code = "damaged-record"


class TooCostly(CaseError):
    """The case takes more steps than one evaluation may."""

    code = "too-costly"


_BY_CODE = {kind.code: kind for kind in CaseError.__subclasses__()}


def findings_in(lines: str) -> list[Finding]:
    keys = ["code", "severity", "message", "file", "line", "column", "help"]
    return [Finding(**{key: found.pop(key) for key in keys}, details=found) for found in json_lines(lines)]


# The native module makes its exceptions with these.


def of_policy(text: str, lines: str) -> PolicyError:
    error = PolicyError(text.rstrip())
    error.findings = findings_in(lines)
    first = next(finding for finding in error.findings if finding.severity == "error")
    error.code, error.file, error.line, error.column = first.code, first.file, first.line, first.column
    return error


def of_case(
    code: str, message: str, node: str | None, faults: list[tuple[str, str]], record: str | None, row: int | None
) -> CaseError:
    error = _BY_CODE.get(code, CaseError)(message)
    error.code, error.node, error.record, error.row = code, node, record, row
    error.faults = [Fault(path, why) for path, why in faults]
    return error


def of_agent(code: str, message: str, retry_after: float | None) -> AgentError:
    error = AgentError(message)
    error.code, error.retry_after = code, retry_after
    return error
