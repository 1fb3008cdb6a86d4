"""What a policy answers about one case."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class _Ruling:
    outputs: dict[str, Any]
    """By name. Under `for_each`, and in a table that lists its hits, each is a list."""
    matched_rule_index: int | None = None
    """Counted from 1."""
    matched_rule_annotation: str | None = None
    is_default: bool = False
    matched_rules: list[int] | None = None
    """In a table that collects."""


@dataclass(slots=True)
class Verdict(_Ruling):
    """What one node of a workflow decided."""

    skipped: bool = False
    """Whether the node's `only_if` was not true. It then has no outputs."""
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
class Result(_Ruling):
    """What became of one case. A workflow's `outputs` are the results that it has reached, each as `NODE.OUTPUT`."""

    status: str = "completed"
    """Or `waiting`, for a person."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """A workflow's, by node. A case that waits has only those from before its person."""
    waiting: Waiting | None = None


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


def _ruling_of(written: dict[str, Any]) -> dict[str, Any]:
    keys = ["matched_rule_index", "matched_rule_annotation", "is_default", "matched_rules"]
    return {"outputs": written.get("outputs") or {}, **{key: written[key] for key in keys if key in written}}


def _verdict_of(written: dict[str, Any]) -> Verdict:
    items = written.get("items")
    return Verdict(
        **_ruling_of(written),
        skipped=written.get("skipped", False),
        items=None if items is None else [_verdict_of(item) for item in items],
        recommendation=written.get("recommendation"),
        decision=written.get("decision"),
    )


def fields_of_result(written: dict[str, Any], results: list[tuple[str, str]]) -> dict[str, Any]:
    """From what `spine eval` prints. Each of `results` is a node and one of its outputs."""
    fields = {**_ruling_of(written), "status": written.get("status", "completed")}
    fields["verdicts"] = verdicts = verdicts_of(written.get("verdicts", {}))
    for node, output in results:
        if node in verdicts and (verdicts[node].skipped or output in verdicts[node].outputs):
            fields["outputs"][f"{node}.{output}"] = verdicts[node].outputs.get(output)
    if "node" in written:
        fields["waiting"] = Waiting(written["node"], written["role"], written["recommendation"])
    return fields


def alternative_of(changes: list[tuple[str, Any]], written: dict[str, Any]) -> Alternative:
    def with_items(items: list[Any]) -> dict[str, Any]:
        outputs = {name: [item["outputs"][name] for item in items] for name in (items[0]["outputs"] if items else [])}
        return {"outputs": outputs, "items": items}

    verdicts = {node: with_items(one) if isinstance(one, list) else one for node, one in written["verdicts"].items()}
    return Alternative(dict(changes), written["facts"], verdicts_of(verdicts))
