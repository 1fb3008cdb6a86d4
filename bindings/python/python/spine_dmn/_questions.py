"""Questions about whole policies: checks, diffs and backtests."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from . import _frames, _native, _notebook
from ._policy import Policy, count_of_threads, source_of
from ._source import StrPath
from ._values import from_json, json_lines, names
from .errors import Finding, UsageError, findings_in


@dataclass(frozen=True)
class Checked:
    """What `spine check` finds. It is true if there is no error, and prints as the command does."""

    findings: list[Finding]
    text: str = field(repr=False)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def __bool__(self) -> bool:
        return not self.errors

    def __str__(self) -> str:
        return self.text


def check(path: StrPath, *others: StrPath, allow: str | Iterable[str] = (), budget: int = 1) -> Checked:
    """Checks and proves tables, workflows, libraries, schemas and agents' files, or those in some folders."""
    text, lines = _native.check([path, *others], names(allow), budget)
    return Checked(findings_in(lines), text)


@dataclass(frozen=True)
class Diff:
    """Where two versions decide differently."""

    is_equivalent: bool
    """Whether it is proved that they decide every case alike."""
    summary: str
    changes: list[dict[str, Any]]
    """Each as `spine diff --format json` gives it."""
    remarks: list[str]
    """Changes that are no region of inputs, and whatever is unproven."""
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return _notebook.framed(self.html)


def diff(old: Policy | StrPath, new: Policy | StrPath, *, budget: int = 1) -> Diff:
    """Compares two tables, or two workflows, over all inputs. One that is given by its path need not pass its proofs."""
    compared = _native.diff(source_of(old), source_of(new), budget)
    return Diff(**{**compared, "changes": json_lines(compared["changes"])})


@dataclass(frozen=True)
class Backtest:
    """Whom a change affects."""

    cases: int
    changed: int
    unchanged: int
    apart: dict[str, int]
    """How many could not be compared, for each reason."""
    figures: dict[str, Any] = field(repr=False)
    """All that `spine backtest --format json` gives."""
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return _notebook.framed(self.html)


def backtest(
    new: Policy | StrPath,
    *,
    against: Policy | StrPath | None = None,
    rows: StrPath | _frames.ArrowStream | Iterable[object] | None = None,
    records: StrPath | None = None,
    cases: bool = False,
    as_of: date | str | None = None,
    by: str | None = None,
    bands: Iterable[Decimal | float] = (),
    weight: str | None = None,
    examples: int = 3,
    listed: int = 100,
    threads: int | None = None,
) -> Backtest:
    """Decides past cases again: `rows` under `against` and `new`, or a folder of `records` under `new`.

    `rows` is a JSON Lines or CSV file, a frame, or mappings. The other options are those of `spine backtest`.
    """
    source = source_of(new) if as_of is None else replace(source_of(new), as_of=str(as_of))
    edges = [_native.to_json(edge) for edge in bands]
    if edges and by is None:
        raise UsageError("`bands` splits the values of `by`: give that too")
    options = {"by": by, "bands": edges, "weight": weight, "examples": examples, "listed": listed}
    options["threads"] = count_of_threads(threads)
    if records is not None and rows is None and against is None:
        written, html = _native.backtest_records(source, records, options)
    elif rows is not None and records is None and (against is not None or as_of is not None):
        old = source_of(new if against is None else against)
        written, html = _native.backtest_rows(old, source, _rows_of(rows), cases, options)
    else:
        raise UsageError("give `records`, or else `rows` with the old policy in `against` or a date in `as_of`")
    figures = from_json(written)
    apart = {one["reason"]: one["cases"] for one in figures["apart"]}
    return Backtest(figures["cases"], figures["changed"], figures["unchanged"], apart, figures, html)


def _rows_of(rows: Any) -> object:
    if isinstance(rows, (str, os.PathLike)):
        return rows
    return _frames.stream_of(rows) if _frames.is_frame(rows) else iter(rows)
