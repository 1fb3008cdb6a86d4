"""Compares imported GoRules graphs with ZEN itself, on seeded requests.

    pip install zen-engine
    python3 tests/gorules/agree.py SPINE FOLDER [--requests N]

Fails if Spine gives another response than ZEN, or gives one where ZEN fails. The requests on which Spine
stops and ZEN does not are counted apart, and so are the graphs that the import refuses.
"""

import argparse
import copy
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

NOW = "2025-03-20T10:15:30Z"
# ZEN reads these once, so they are set before it is loaded.
os.environ["__ZEN_MOCK_UTC_TIME"] = NOW
os.environ["TZ"] = "UTC"

import zen

Json = Any
STRING = re.compile(r"""'([^']*)'|"([^"]*)\"""")
NUMBER = re.compile(r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
TIME = re.compile(r"\d\d:\d\d$")
SAME, BOTH_FAIL, STOPS, WRONG = "same", "both fail", "only Spine stops", "WRONG"


def constants(text: str) -> list[Json]:
    """The literals in an expression, and the numbers just beside them."""
    found: list[Json] = [single or double for single, double in STRING.findall(text)]
    bare = STRING.sub("", text)
    for number in map(float, NUMBER.findall(bare)):
        found += [round(number + step, 6) for step in (0, 0, -1, 1, -0.01, 0.01)]
    return found + [word == "true" for word in re.findall(r"\b(true|false)\b", bare)]


class Requests:
    """Makes requests of the shape that the import found, with values that the graph's expressions mention."""

    def __init__(self, graph: Json, schemas: dict[str, Json], seed: str) -> None:
        self.random = random.Random(seed)
        self.schemas = schemas
        self.examples = [test["input"] for test in graph.get("tests", [])] or [{}]
        self.tables: list[Json] = []
        self.texts: list[str] = []
        for content in (node.get("content") or {} for node in graph["nodes"]):
            self.texts += [expression["value"] for expression in content.get("expressions", [])]
            self.texts += [statement["condition"] for statement in content.get("statements", [])]
            if content.get("rules"):
                self.tables.append(content)
                for column in content["inputs"]:
                    self.texts += [f"{column.get('field')} {rule.get(column['id'], '')}" for rule in content["rules"]]
        self.pools: dict[str, list[Json]] = {}

    def pool(self, key: str) -> list[Json]:
        if key not in self.pools:
            self.pools[key] = [value for text in self.texts if key in text for value in constants(text)]
        return self.pools[key]

    def request(self) -> Json:
        example = copy.deepcopy(self.random.choice(self.examples))
        change, loss = self.random.choice([0.1, 0.4, 1]), self.random.choice([0, 0, 0.05, 0.25])
        # A fact's schema allows null so that it can be left out, whether or not the graph's own does.
        request = self.value({"type": "object", "properties": self.schemas}, "", example, change, loss)
        for table in self.tables:
            if self.random.random() < 0.5:
                self.aim_at(self.random.choice(table["rules"]), table["inputs"], request)
        return {key: value for key, value in request.items() if value is not None}

    def aim_at(self, rule: Json, columns: Json, request: Json) -> None:
        for column in columns:
            *parents, key = (column.get("field") or "").split(".")
            parent = request
            for name in parents:
                parent = parent.get(name) if isinstance(parent, dict) else None
            if isinstance(parent, dict) and parent.get(key) is not None:
                options = [value for value in constants(rule.get(column["id"], "")) if kind(value) == kind(parent[key])]
                parent[key] = self.random.choice(options or [parent[key]])

    def value(self, schema: Json, key: str, example: Json, change: float, loss: float) -> Json:
        types = schema.get("type", [])
        name = types if isinstance(types, str) else next(iter(types), None)
        if name == "object" and "properties" in schema:
            members = {}
            for inner, inner_schema in schema["properties"].items():
                own = example.get(inner) if isinstance(example, dict) else None
                if self.random.random() >= loss:
                    members[inner] = self.value(inner_schema, inner, own, change, loss)
                elif self.random.random() < 0.5:
                    members[inner] = None
            return members
        if example is not None and self.random.random() >= change:
            return example
        if name == "array":
            examples = example if isinstance(example, list) and example else [None]
            count = self.random.choice([0, 1, 2, 3, 6])
            return [self.value(schema["items"], key, self.random.choice(examples), change, loss) for _ in range(count)]
        return self.random.choice(schema.get("enum") or self.scalars(name, key, example))

    def scalars(self, name: str | None, key: str, example: Json) -> list[Json]:
        if name == "boolean":
            return [True, False]
        if name in ("number", "integer"):
            numbers = [value for value in self.pool(key) if kind(value) == "number"]
            numbers += [0, -1, 1, 2.5, round(self.random.uniform(0, 2) * (example or 100), 2)]
            return [int(number) if name == "integer" or number == int(number) else number for number in numbers]
        if name != "string":
            return [example]
        if isinstance(example, str) and DATE.match(example):
            year, month, day = (self.random.randint(*ends) for ends in [(2019, 2026), (1, 12), (1, 28)])
            dates = [value for value in self.pool(key) if isinstance(value, str) and DATE.match(value)]
            clock = self.random.choice(["", "", " 08:30:00", "T23:59:59Z", "T01:00:00.5+05:30"])
            return [*dates, f"{year}-{month:02}-{day:02}{clock}", "2024-02-29", "2025-01-31", NOW[:10]]
        if isinstance(example, str) and TIME.match(example):
            return ["00:00", "05:59", "06:00", "22:00", "22:00:01", "9:30"]
        words = [value for value in self.pool(key) if isinstance(value, str)]
        return [*words, example or "other", "", " Größe € "]


def kind(value: Json) -> str:
    return "number" if type(value) in (int, float) else type(value).__name__


def agree(ours: Json, theirs: Json) -> bool:
    """Spine writes null for a key that ZEN leaves out, and ZEN's numbers reach Python as floats."""
    if kind(ours) != kind(theirs):
        return False
    if isinstance(ours, dict):
        return all(agree(ours.get(key), theirs.get(key)) for key in ours.keys() | theirs.keys())
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    return math.isclose(ours, theirs, rel_tol=1e-13) if kind(ours) == "number" else bool(ours == theirs)


def outcome(decision: Any, request: Json, row: Json, node: str) -> tuple[str, str]:
    ours = row["error"] if "error" in row else row["verdicts"][node]["outputs"]["result"]
    try:
        theirs = decision.evaluate(json.dumps(request))["result"]
    except RuntimeError as error:
        return (BOTH_FAIL if "error" in row else WRONG), f"Spine: {json.dumps(ours)}\n  ZEN: {str(error)[:300]}"
    shown = f"Spine: {json.dumps(ours, sort_keys=True)}\n  ZEN: {json.dumps(theirs, sort_keys=True)}"
    if "error" in row:
        return STOPS, shown
    return (SAME if agree({} if ours is None else ours, theirs) else WRONG), shown


def compare(spine: str, path: Path, out: Path, count: int, shows_stops: bool) -> Counter[str] | None:
    """None if the import refuses the graph."""
    imported = subprocess.run([spine, "import", path, "--out", out], capture_output=True, text=True, check=False)
    if imported.returncode == 2:
        print(imported.stderr, end="")
        return None
    imported.check_returncode()
    workflow = (out / "workflow.yaml").read_text()
    facts = re.findall(r'^  "?(.+?)"?: \{schema: ([^,}]+)', workflow, re.MULTILINE)
    schemas = {name: json.loads((out / file).read_text()) for name, file in facts}
    clock = {name: NOW for name, schema in schemas.items() if schema.get("format") == "date-time"}
    schemas = {name: schema for name, schema in schemas.items() if name not in clock}
    graph = json.loads(path.read_text())
    maker = Requests(graph, schemas, path.name)
    requests = [maker.request() for _ in range(count)]
    rows = "".join(json.dumps(dict.fromkeys(schemas) | request | clock) + "\n" for request in requests)
    command = [spine, "eval", str(out / "workflow.yaml"), "--input", "-", "--input-format", "jsonl"]
    lines = subprocess.run(command, input=rows, capture_output=True, text=True, check=False).stdout.split("\n")[:-1]
    decision = zen.ZenEngine().create_decision(path.read_text())
    response = re.findall(r"^results: \[(.+)\]", workflow, re.MULTILINE)[0]
    counts: Counter[str] = Counter()
    for request, line in zip(requests, lines, strict=True):
        result, shown = outcome(decision, request, json.loads(line), response)
        counts[result] += 1
        if counts[result] == 1 and (result == WRONG or (result == STOPS and shows_stops)):
            print(f"{path.name}: {result} on {json.dumps(request)}\n  {shown}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spine")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=int, default=300, help="for each graph")
    parser.add_argument("--show-stops", action="store_true", help="print a request on which only Spine stops")
    parser.add_argument("--most-refused", type=int, default=10, help="percent of the graphs")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    paths = sorted(arguments.folder.glob("*.json"))
    refused = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as out:
            counts = compare(arguments.spine, path, Path(out), arguments.requests, arguments.show_stops)
        refused += counts is None
        total.update(counts)
    tally = ", ".join(f"{total[name]} {name.lower()}" for name in (SAME, BOTH_FAIL, STOPS, WRONG))
    print(f"{len(paths)} graphs, {refused} refused; {total.total()} requests: {tally}")
    return int(total[WRONG] > 0 or total[SAME] == 0 or refused * 100 > arguments.most_refused * len(paths))


if __name__ == "__main__":
    sys.exit(main())
