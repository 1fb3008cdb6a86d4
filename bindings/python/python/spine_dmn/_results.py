"""What a policy answers about one case."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Verdict:
    """What one table, or the person at it, decided."""

    outputs: dict[str, Any]
    """By name. Under `for_each`, and in a table that lists its hits, each is a list. A skipped node has none."""
    matched_rule_index: int | None = None
    """Counted from 1."""
    matched_rule_annotation: str | None = None
    is_default: bool = False
    matched_rules: list[int] | None = None
    """In a table that collects."""
    skipped: bool = False
    """Whether the node's `only_if` was not true."""
    items: "list[Verdict] | None" = None
    """Under `for_each`, the verdict of each item."""
    recommendation: dict[str, Any] | None = None
    """At a node that may stop for a person, what its table gave."""
    decision: dict[str, Any] | None = None
    """If a person was asked: `decided_by`, `is_override` and `reason`."""


@dataclass(slots=True)
class Waiting:
    """The node that stops for a person. What it recommends is no verdict."""

    node: str
    role: str | None
    recommendation: dict[str, Any]


@dataclass(slots=True)
class Result:
    """What became of one case."""

    status: str
    """`completed`, or `waiting` for a person."""
    verdicts: dict[str, Verdict]
    """By node. A case that waits has only those from before its person."""
    table: str | None = None
    """The id of the table, if the policy is one on its own."""
    waiting: Waiting | None = None

    @property
    def verdict(self) -> Verdict:
        """That of a table on its own."""
        if self.table is None:
            raise AttributeError("a workflow has a verdict for each node: read `verdicts[NODE]`")
        if not self.verdicts:
            raise AttributeError("the case is not decided yet: read `missing` and `possible`")
        return self.verdicts[self.table]

    @property
    def outputs(self) -> dict[str, Any]:
        """Those of a table on its own."""
        return self.verdict.outputs


@dataclass(slots=True)
class Partial(Result):
    """What is known of a case that may lack facts. Its `status` is `decided`, `waiting` or `unknown`."""

    missing: list[str] = field(default_factory=list)
    """The paths of the absent facts that can still matter."""
    possible: Any = None
    """The outputs that it may yet have: a list for a table, and one for each node for a workflow."""


@dataclass(slots=True)
class Alternative:
    """Facts that would give the wanted verdict, if each person accepted what they were recommended."""

    changes: dict[str, Any]
    """The new value at each path."""
    facts: dict[str, Any]
    verdicts: dict[str, Verdict]


@dataclass(slots=True)
class Alternatives:
    """The nearest first."""

    found: list[Alternative]
    doubt: str | None
    """Why there may be others, or nearer ones. With none found and no doubt, it is proved that there are none."""

    def __iter__(self) -> Iterator[Alternative]:
        return iter(self.found)

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, place: int) -> Alternative:
        return self.found[place]


def verdicts_of(written: dict[str, Any]) -> dict[str, Verdict]:
    return {node: _verdict_of(verdict) for node, verdict in written.items()}


def _verdict_of(written: dict[str, Any]) -> Verdict:
    items = written.get("items")
    return Verdict(
        outputs=written["outputs"] or {},
        matched_rule_index=written.get("matched_rule_index"),
        matched_rule_annotation=written.get("matched_rule_annotation"),
        is_default=written.get("is_default", False),
        matched_rules=written.get("matched_rules"),
        skipped=written.get("skipped", False),
        items=None if items is None else [_verdict_of(item) for item in items],
        recommendation=written.get("recommendation"),
        decision=written.get("decision"),
    )


def _parts_of(written: dict[str, Any], table: str | None) -> tuple[str, dict[str, Verdict], str | None, Waiting | None]:
    status = written.get("status", "completed")
    if table is not None:
        return status, verdicts_of({table: written} if "outputs" in written else {}), table, None
    waiting = Waiting(written["node"], written["role"], written["recommendation"]) if "node" in written else None
    return status, verdicts_of(written.get("verdicts", {})), None, waiting


def result_of(written: dict[str, Any], table: str | None) -> Result:
    """From what `spine eval` prints."""
    return Result(*_parts_of(written, table))


def partial_of(written: dict[str, Any], table: str | None) -> Partial:
    return Partial(*_parts_of(written, table), written.get("missing", []), written.get("possible"))


def alternative_of(changes: list[tuple[str, Any]], written: dict[str, Any]) -> Alternative:
    def with_items(items: list[Any]) -> dict[str, Any]:
        outputs = {name: [item["outputs"][name] for item in items] for name in (items[0]["outputs"] if items else [])}
        return {"outputs": outputs, "items": items}

    verdicts = {node: with_items(one) if isinstance(one, list) else one for node, one in written["verdicts"].items()}
    return Alternative(dict(changes), written["facts"], verdicts_of(verdicts))
