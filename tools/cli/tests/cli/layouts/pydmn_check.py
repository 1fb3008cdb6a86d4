#!/usr/bin/env python3
"""Holds imported workbooks to pyDMNrules on seeded random facts: pydmn_check.py SPINE CASES WORKBOOK...

It needs PyPI's pyDMNrules, and fails if the two ever give different answers.
"""

import datetime
import importlib
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

FACT = re.compile(r'^  "?(.+?)"?: \{schema: "?(.+?)"?\}$', re.MULTILINE)
COLUMN = re.compile(r'^  - \{name: "?(.+?)"?, .*?type: ([a-z-]+)', re.MULTILINE)


def fact_types(policy: Path) -> dict[str, str]:
    text = policy.read_text()
    if policy.name != "workflow.yaml":
        return dict(COLUMN.findall(text.partition("\noutputs:")[0]))
    types = {}
    for name, file in FACT.findall(text):
        schema = json.loads((policy.parent / file).read_text())
        kind = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
        types[name] = schema.get("format", "list" if kind == "array" else kind)
    return types


def tests_of(engine: Any, variable: str) -> list[str]:
    tests = [test for _, _, tests, _ in engine.decisions for test in tests]
    tests += [test for rules in engine.rules.values() for rule in rules for test in rule["tests"]]
    item = engine.glossary[variable]["item"]
    return [test[1].replace(item, "") for test in tests if test[0] == variable]


def candidates(kind: str, tests: list[str]) -> list[Any]:
    words = sorted({word for test in tests for word in re.findall(r'"([^"]*)"', test)})
    if kind == "boolean":
        return [True, True, False]
    if kind == "date":
        return [datetime.date(2000, 1, 1) + datetime.timedelta(days) for days in range(0, 9000, 173)]
    if kind == "list":
        return [["other"], *([word, "other"] for word in words)]
    if kind == "number":
        numbers = {float(number) for test in tests for number in re.findall(r"\d+(?:\.\d+)?", test)}
        return sorted({number + step for number in numbers or {2, 9, 40, 75} for step in (-1, 0, 1)})
    return [*words, *words, *words, "other"]


def is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, float) and isinstance(ours, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return bool(ours == (theirs.isoformat() if isinstance(theirs, datetime.date) else theirs))


def compare(engine: Any, facts: dict[str, Any], row: dict[str, Any]) -> str:
    status, results = engine.decide({name: value for name, value in facts.items() if value is not None})
    if "errors" in status:
        return "both refuse" if "error" in row else "only pyDMNrules refuses"
    if "error" in row:
        return f"only Spine refuses ({row['error']['code']})"
    ours = row["verdicts"]["result"]["outputs"] if "verdicts" in row else row["outputs"]
    last = results[-1] if isinstance(results, list) and results else results
    theirs = last["Result"] if last else facts
    if all(is_same(value, theirs.get(name)) for name, value in ours.items()):
        return "agree"
    print(f"{facts}\n  Spine: {ours}\n  pyDMNrules: {theirs}")
    return "DIFFER"


def check(spine: str, cases: int, workbook: str, folder: Path) -> Counter[str]:
    if subprocess.run([spine, "import", workbook, "--out", folder], capture_output=True, check=False).returncode:
        return Counter(["not imported"])
    policy = next(folder.glob("workflow.yaml"), None) or next(folder.glob("*.dmn.yaml"))
    engine = importlib.import_module("pyDMNrules").DMN()
    engine.load(workbook)
    types = {name: kind for name, kind in fact_types(policy).items() if name in engine.glossary}
    pools = {name: candidates(kind, tests_of(engine, name)) for name, kind in types.items()}
    seeded = random.Random(1)
    rows = [
        {name: None if seeded.random() < 0.06 else seeded.choice(pool) for name, pool in pools.items()}
        for _ in range(cases)
    ]
    lines = "".join(json.dumps(facts, default=str) + "\n" for facts in rows)
    command = [spine, "eval", str(policy), "--input", "-", "--input-format", "jsonl"]
    answers = subprocess.run(command, input=lines, capture_output=True, text=True, check=False).stdout.splitlines()
    return Counter(compare(engine, facts, json.loads(answer)) for facts, answer in zip(rows, answers, strict=True))


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for path in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as scratch:
            counts = check(sys.argv[1], int(sys.argv[2]), path, Path(scratch))
        print(f"{Path(path).name}: {dict(counts)}", flush=True)
        total += counts
    print(dict(total))
    sys.exit(total["DIFFER"] > 0)
