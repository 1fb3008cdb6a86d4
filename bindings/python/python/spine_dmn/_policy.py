"""A policy, and what can be asked of it."""

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from . import _frames, _native, _notebook, _results, _steps
from ._results import Alternatives, Partial, Result
from ._source import Source, StrPath
from ._values import names
from .errors import Finding, UsageError, findings_in

ByNode = Mapping[str, Any]

_PICKLE_FORMAT = "spine-pickle/1"


def load(
    path: StrPath, *, allow: str | Iterable[str] = (), as_of: date | str | None = None, budget: int = 1
) -> "Policy":
    """Reads a table, a workflow or a workflow's folder, and proves it as `spine check` does.

    `allow` names findings that are no error, such as `"gap"`. `as_of` gives dated constants their values on that day,
    in place of each case's own. `budget` is how many times as long to search before calling anything unproven.

    Raises `PolicyError` if it does not pass.
    """
    return Policy(Source(os.fspath(path), as_of=None if as_of is None else str(as_of)), tuple(names(allow)), budget)


class Policy:
    """A table or a workflow that has passed its checks. It never changes, and threads may share it."""

    __slots__ = ("_allow", "_budget", "_is_table", "_native", "_results", "_source")

    def __init__(self, source: Source, allow: tuple[str, ...], budget: int) -> None:
        self._native = _native.Policy(source, allow, budget)
        self._source = replace(source, path=self._native.file, files=tuple(self._native.files()))
        self._allow = allow
        self._budget = budget
        self._is_table = self._native.is_table
        self._results = self._native.results

    @property
    def name(self) -> str:
        return self._native.name

    @property
    def version(self) -> str:
        return self._native.version

    @property
    def warnings(self) -> list[Finding]:
        """What the checks found that is no error, such as a dead rule."""
        return findings_in(self._native.findings())

    def evaluate(self, facts: object, *, edges: ByNode | None = None, answers: ByNode | None = None) -> Result:
        """Decides one case. No agent is called, and no record is written.

        `edges` holds agents' answers, and `answers` people's decisions, each by node.

        Raises a `CaseError` if the case has no verdict.
        """
        if self._is_table and edges is None and answers is None:
            return Result(*self._native.verdict(facts))
        written = self._native.evaluate((facts, edges, answers), False)
        return Result(**_results.fields_of_result(written, self._results))

    def evaluate_partial(self, facts: object, *, edges: ByNode | None = None, answers: ByNode | None = None) -> Partial:
        """Takes absent facts as not known yet: decides if they cannot matter, and otherwise lists those that can."""
        written = self._native.evaluate((facts, edges, answers), True)
        fields = _results.fields_of_result(written, self._results)
        return Partial(**fields, missing=written.get("missing", []), possible=written.get("possible"))

    def evaluate_frame(
        self,
        frame: _frames.ArrowStream,
        *,
        cases: bool = False,
        error_column: str | None = None,
        threads: int | None = None,
        scale: int | None = None,
    ) -> Any:
        """Decides each row, and gives a frame of the same library with a row for each, and a column for each result.

        With `cases`, the columns are `input`, `edges` and `answers`. With an `error_column`, a row that has no verdict
        gets nulls and its error there. `threads` is one for each core by default. `scale` fixes the decimal places of
        the results whose own the policy does not bound.

        Raises the `CaseError` of the first row that has no verdict, unless there is an `error_column`.
        """
        stream = _frames.stream_of(frame, lambda columns: self._native.columns_read(columns, cases))
        options = {"cases": cases, "error_column": error_column, "threads": count_of_threads(threads), "scale": scale}
        return _frames.like(frame, self._native.evaluate_frame(stream, options))

    def whatif(
        self,
        facts: object,
        *,
        want: str | Iterable[str],
        vary: str | Iterable[str],
        edges: ByNode | None = None,
        answers: ByNode | None = None,
        budget: int = 1,
    ) -> Alternatives:
        """Finds the nearest facts that give another verdict.

        Each of `want` is `NODE.OUTPUT=CELL`, such as `"offer.limit=>= 500"`. `vary` are the paths that may change.
        """
        wanted, varied = names(want), names(vary)
        if not wanted or not varied:
            raise UsageError("give at least one verdict in `want`, and one path in `vary`")
        found, doubt = self._native.whatif((facts, edges, answers), wanted, varied, budget)
        return Alternatives([_results.alternative_of(*one) for one in found], doubt)

    def start(self, facts: object, *, now: datetime | None = None) -> _steps.Step:
        """Starts a run of a workflow, which ends in a record. The caller answers each step until it is `Done`."""
        return _steps.step_of(self._native.start(facts, _steps.instant(now)))

    def report(self) -> str:
        """The HTML page that `spine report` writes."""
        return self._native.report()

    def _repr_html_(self) -> str:
        return _notebook.framed(self.report())

    def __repr__(self) -> str:
        return f"<Policy {self.name} {self.version}>"

    def __reduce__(self) -> tuple[object, ...]:
        source = self._source
        return _unpickle, (_PICKLE_FORMAT, source.path, source.files, source.as_of, self._allow, self._budget)


def count_of_threads(threads: int | None) -> int | None:
    if threads is not None and threads < 1:
        raise UsageError("`threads` is at least 1, or None for one on each core")
    return threads


def source_of(policy: Policy | StrPath) -> Source:
    return policy._source if isinstance(policy, Policy) else Source(os.fspath(policy))


# A worker is sent the same policy with each task, and proves it only once.
@functools.lru_cache(maxsize=8)
def _unpickle(version: str, *state: Any) -> Policy:
    if version != _PICKLE_FORMAT:
        raise UsageError(f"the policy was pickled as {version}, and this Spine knows only {_PICKLE_FORMAT}")
    path, files, as_of, allow, budget = state
    return Policy(Source(path, files, as_of), allow, budget)
