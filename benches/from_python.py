#!/usr/bin/env python3
"""Times the Python package beside zen-engine, DuckDB and the benefit sample's oracle, after comparing their answers.

Usage: from_python.py [calls] [frames] [households]

It needs spine-dmn, zen-engine, duckdb and pyarrow, and Linux for the figures of memory.
"""

import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import spine_dmn
import workloads
import zen

SAMPLE = Path(__file__).resolve().parent.parent / "sample" / "food-benefit"
sys.path.append(str(SAMPLE))

import oracle

ROUNDS = 7
HOUSEHOLDS = 1_000_000
# So many are made, and then copied until there are enough.
DISTINCT_HOUSEHOLDS = 50_000


@dataclass
class Workload:
    rules: list[workloads.Rule]
    policy: spine_dmn.Policy
    rows: list[dict[str, Any]]
    expected: list[int]


def open_workload(name: str, folder: Path) -> Workload:
    workloads.write(name, folder, seed=0)
    _, seed, make_rules = workloads.WORKLOADS[name]
    lines = (folder / f"{name}.jsonl").read_text().splitlines()
    return Workload(
        rules=make_rules(random.Random(seed)),
        policy=spine_dmn.load(folder / f"{name}.dmn.yaml"),
        rows=[json.loads(line, parse_int=float) for line in lines],
        expected=[int(line) for line in (folder / f"{name}.expected").read_text().split()],
    )


def race(contenders: list[Callable[[], object]], rounds: int = ROUNDS) -> list[float]:
    """The best seconds of each, in interleaved rounds."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for place, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[place] = min(best[place], time.perf_counter() - start)
    return best


def zen_engine(rules: list[workloads.Rule]) -> zen.ZenEngine:
    """With the static loader and no output node, as it is quickest."""

    def row(number: int, rule: workloads.Rule) -> dict[str, str]:
        cells = {f"c{place}": workloads.cell_text(cell) for place, cell in enumerate(rule)}
        return {"_id": f"r{number}", "rule": str(number), **cells}

    def field(name: str) -> dict[str, str]:
        return {"id": name, "name": name, "field": name}

    columns = len(rules[0])
    default: workloads.Rule = [None] * columns
    content = {
        "hitPolicy": "first",
        "inputs": [field(f"c{place}") for place in range(columns)],
        "outputs": [field("rule")],
        "rules": [row(number, rule) for number, rule in [*enumerate(rules, 1), (0, default)]],
    }
    graph = {
        "nodes": [
            {"id": "in", "name": "in", "type": "inputNode"},
            {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
        ],
        "edges": [{"id": "edge", "sourceId": "in", "targetId": "table"}],
    }
    return zen.ZenEngine({"loader": {"type": "static", "content": {"table": graph}}})


def time_calls(workload: Workload) -> None:
    engine = zen_engine(workload.rules)

    def by_zen() -> list[int]:
        return [engine.evaluate("table", row)["result"]["rule"] for row in workload.rows]

    def by_spine() -> list[int]:
        return [workload.policy.evaluate(row).outputs["rule"] for row in workload.rows]

    assert by_zen() == by_spine() == workload.expected
    theirs, ours = (seconds / len(workload.rows) * 1e6 for seconds in race([by_zen, by_spine]))
    print(
        f"a call, {len(workload.rules)} rules: zen-engine {theirs:.2f} µs, Spine {ours:.2f} µs, {theirs / ours:.1f} times"
    )


def condition(column: str, cell: workloads.Cell) -> list[str]:
    if cell is None:
        return []
    if isinstance(cell, list):
        return [f"{column} IN ({', '.join(repr(word) for word in cell)})"]
    ends = [(cell.low, ">=" if cell.low_closed else ">"), (cell.high, "<=" if cell.high_closed else "<")]
    return [f"{column} {sign} {workloads.decimal(end)}::DOUBLE" for end, sign in ends if end is not None]


def case_of(rules: list[workloads.Rule]) -> str:
    branches = []
    for number, rule in enumerate(rules, 1):
        tests = [test for place, cell in enumerate(rule) for test in condition(f"c{place}", cell)]
        branches.append(f"WHEN {' AND '.join(tests)} THEN {number}")
    return f"CASE {' '.join(branches)} ELSE 0 END"


def time_frames(workload: Workload, copies: int) -> None:
    frame = pa.concat_tables([pa.Table.from_pylist(workload.rows)] * copies).combine_chunks()
    database = duckdb.connect(config={"threads": 1})
    database.register("frame", frame)
    database.execute("CREATE TABLE stored AS FROM frame")
    case = case_of(workload.rules)

    def by_duckdb(source: str) -> Callable[[], pa.Table]:
        return lambda: database.sql(f"SELECT {case} AS rule FROM {source}").to_arrow_table()

    def by_spine() -> pa.Table:
        return workload.policy.evaluate_frame(frame, threads=1)

    contenders: list[Callable[[], pa.Table]] = [by_duckdb("frame"), by_duckdb("stored"), by_spine]
    for contender in contenders:
        assert contender()["rule"].to_pylist() == workload.expected * copies
    of_frame, stored, ours = (seconds / len(frame) * 1e9 for seconds in race(contenders))
    print(
        f"a frame, {len(workload.rules)} rules, {len(frame)} rows: DuckDB {of_frame:.1f} ns a row, or {stored:.1f} ns"
        f" from its own table, Spine {ours:.1f} ns, {min(of_frame, stored) / ours:.2f} times the quicker"
    )


def household_frame(households: list[oracle.Household]) -> pa.Table:
    """As a warehouse would hold them, with dates as dates and money as decimals."""
    money, text, flag = pa.decimal128(12, 2), pa.string(), pa.bool_()
    member = pa.struct(
        {"name": text, "birth_date": pa.date32(), "disabled": flag, "immigration": text, "school": text}
        | {"work_hours": pa.int64(), "disqualified": flag, "earned": money, "unearned": money, "medical": money}
    )
    household = pa.struct(
        {"id": text, "benefit_month": pa.date32(), "state": text, "members": pa.list_(member), "shelter_cost": money}
        | {"utilities": text, "homeless": flag, "dependent_care": money, "child_support_paid": money, "assets": money}
    )
    values = json.loads(json.dumps([asdict(one) for one in households], default=oracle.as_json))
    return pa.table({"household": pa.array(values).cast(household), "pay_stub": pa.nulls(len(values))})


def outcomes(result: pa.Table) -> list[oracle.Outcome]:
    """A denial waits for its caseworker, so it is read from the recommendation."""
    read = []
    for row in result.to_pylist():
        prefix = "recommended." if row["status"] == "waiting" else ""
        action, benefit = row[f"{prefix}determination.action"], row[f"{prefix}determination.benefit"]
        read.append(oracle.Outcome(action, benefit, row["reasons.code"]))
    return read


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_households() -> None:
    rng = random.Random(1)
    households = [oracle.make_household(rng, number) for number in range(DISTINCT_HOUSEHOLDS)]
    copies = HOUSEHOLDS // DISTINCT_HOUSEHOLDS
    frame = pa.concat_tables([household_frame(households)] * copies).combine_chunks()
    policy = spine_dmn.load(SAMPLE)

    # This starts the peak again from what is in use now.
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes()
    result = policy.evaluate_frame(frame)
    growth = peak_megabytes() - before
    assert result.equals(pa.concat_tables([result.slice(0, DISTINCT_HOUSEHOLDS)] * copies))
    assert outcomes(result.slice(0, DISTINCT_HOUSEHOLDS)) == [oracle.decide(one) for one in households]

    def by_oracle() -> None:
        for household in households * copies:
            oracle.decide(household)

    contenders = [by_oracle, lambda: policy.evaluate_frame(frame), lambda: policy.evaluate_frame(frame, threads=1)]
    theirs, ours, alone = race(contenders, rounds=2)
    print(f"{len(frame)} households: the oracle {theirs:.1f} s, Spine {ours:.2f} s, {theirs / ours:.1f} times")
    print(f"  on one thread {alone:.2f} s, {theirs / alone:.1f} times")
    print(
        f"  the frame is {frame.nbytes >> 20} MB and the result {result.nbytes >> 20} MB; the peak rose {growth:.0f} MB"
    )


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (open_workload(name, Path(folder)) for name in ["small", "large"])
    if "calls" in wanted:
        time_calls(small)
        time_calls(large)
    if "frames" in wanted:
        time_frames(small, copies=256)
        time_frames(large, copies=32)
    if "households" in wanted:
        time_households()


if __name__ == "__main__":
    main(sys.argv[1:] or ["calls", "frames", "households"])
