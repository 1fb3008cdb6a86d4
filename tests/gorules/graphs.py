"""Writes seeded graphs that use all of ZEN's language that the import takes, for agree.py.

    python3 tests/gorules/graphs.py FOLDER [--graphs N] [--seed N]
"""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

Json = Any

EXAMPLE = {
    "n": 4,
    "s": "ab",
    "b": True,
    "day": "2024-03-31",
    "o": {"n": 2, "s": "cd", "b": False, "p": {"n": 7}},
    "ns": [3, 1, 2],
    "ss": ["ab", "x"],
    "lines": [{"n": 1, "s": "ab", "b": True}, {"n": 5, "s": "x", "b": False}],
}
# For each type, its simplest expressions and then the others. A capital in angle brackets is an expression of a type.
GRAMMAR = {
    "N": (
        "n | o.n | o.p.n | 0 | 1 | 2 | 5 | 2.5 | -3",
        """<N> + <N> | <N> - <N> | (<N>) * <N> | <N> / <N> | <N> % <N> | (<N>) ^ 2 | -(<N>) | (<N> ?? <N>) | o.n ?? 1
        | (<B> ? <N> : <N>) | abs(<N>) | floor(<N>) | ceil(<N>) | round(<N>) | round(<N>, 1) | trunc(<N>) | len(<S>)
        | len(<L>) | sum(<L>) | avg(<L>) | min(<L>) | max(<L>) | median(<L>) | mode(<L>) | ns[1] | (<L>)[<N>]
        | count(lines, #.n > <N>) | lines[0].n | number(<B>) | number(' 1.5') | date(day) | time('08:30') | year(day)
        | dayOfWeek(day) | weekOfYear(day) | duration('1h 30m') | startOf(day, 'week') | endOf(day, 'month')
        | <D>.month() | <D>.weekday() | <D>.quarter() | <D>.dayOfYear() | <D>.hour() | <D>.timestamp()
        | <D>.diff(<D>, <U>) | <D>.diff(day) | ({ab: 1, x: 2})[<S>] | len(keys(o.p)) | sum(values({a: <N>, b: 2}))""",
    ),
    "S": (
        "s | o.s | 'ab' | 'x' | \"c'd\" | ''",
        """<S> + <S> | (<S> ?? <S>) | (<B> ? <S> : <S>) | upper(<S>) | lower(<S>) | trim(<S>) | `${s}-${b}: ${len(ns)}`
        | string(<B>) | type(<N>) | s[0] | s[0:1] | ss[0] | split(<S>, 'b')[0] | <D>.format('%d/%m/%Y %H') | string(<D>)
        | monthString(day) | weekdayString(day) | dateString(day)""",
    ),
    "B": (
        "b | o.b | true | n > 2 | s == 'ab' | o.n != null | o.n <= 2",
        """<N> < <N> | <N> >= <N> | <N> == <N> | <S> != <S> | (<B> and <B>) | (<B> or <B>) | not (<B>) | !b | o == null
        | <N> in [1..5) | <N> not in (0..2] | <N> in ]1..4[ | <N> in <L> | <S> in ['ab', 'x', null] | <S> in ss
        | contains(<S>, 'b') | contains(<L>, <N>) | startsWith(<S>, 'a') | endsWith(<S>, <S>) | isNumeric(<S>)
        | matches(<S>, '^\\w+$') | bool(<N>) | bool(<S>) | some(lines, #.b) | all(<L>, # > 1) | none(ss, # == <S>)
        | one(lines as line, some(ns, # == line.n)) | (<B> ?? false) | <D> < <D> | <D>.isSame(<D>, <U>) | 'n' in o.p
        | <D>.isAfter(day) | <D>.isLeapYear() | <D>.isToday() | <D> == day""",
    ),
    "L": (
        "ns | [1, 2] | [n, 5]",
        """map(<L>, # * 2) | map(lines, #.n) | filter(<L>, # > n) | map(filter(lines, #.s == s and #.n > 0), #.n)
        | flatten([ns, [<N>]]) | flatMap(lines, [#.n, 1]) | map([1..3], # + n) | ns[1:] | (ns ?? []) | keys(ns)
        | (<B> ? <L> : []) | merge([ns, [1]])""",
    ),
    "D": (
        "d(day ?? '2020-01-01') | d('2024-01-31 10:00') | d()",
        "<D>.add(2, <U>) | <D>.sub('1M 36h') | <D>.startOf(<U>) | <D>.endOf(<U>) | max([<D>, <D>])",
    ),
    "O": (
        "o | {n: 1} | {n: n, s: s} | {}",
        "{s: <S>, p: {n: <N>}} | (<B> ? <O> : <O>) | merge([<O>, {n: <N>}]) | mergeDeep([o, {p: {b: <B>}}]) | (o ?? {})",
    ),
    "U": ("'day' | 'week' | 'month' | 'quarter' | 'year' | 'hour'", "'d'"),
}
CELLS = {
    "N": """> 2 | <= 2 | 1, 5 | [1..4] | (1..5) | ]1..4[ | > 1 and < 5 | < 1, > 4 | != 2 | null | != null | > 4, null
        | null, > 4 | [1, 2] | not in [1, 2] | >= <N> | <N> | $ % 2 == 0 | > n and != 5 | >> 1 | 'ab' | 1 + 1""",
    "S": """'ab' | 'ab', 'x' | != 'ab' | ['x', null] | not in ['ab', 'x'] | contains($, 'b') | len($) > 1 | o.s | null
        | != 'x' and != s | not startsWith($, 'a') | in ss | > 1""",
    "B": "true | false | != true | null | b | $ == true and n > 1",
}
# The keys that nodes write, which meet the request's.
KEYS = {"n": "N", "s": "S", "b": "B", "o.n": "N", "o.s": "S", "o.p.n": "N", "o": "O", "ns": "L", "out.n": "N", "out.b": "B"}


def options(text: str) -> list[str]:
    return [option.strip() for option in text.split("|")]


class Graph:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.nodes: list[Json] = [{"id": "0", "name": "request", "type": "inputNode"}]
        self.edges: list[Json] = []

    def filled(self, form: str, depth: int) -> str:
        return re.sub("<([A-Z])>", lambda hole: self.expression(hole[1], depth), form)

    def expression(self, kind: str, depth: int) -> str:
        simple, others = GRAMMAR[kind]
        forms = others if depth > 0 and self.random.random() < 0.6 else simple
        return self.filled(self.random.choice(options(forms)), depth - 1)

    def table(self, keys: list[str], is_plain: bool) -> Json:
        """A plain one reads only what an item of `lines` has."""
        kinds = self.random.choices("NNSB-", k=self.random.randint(1, 3))
        fields = [kind.lower() if is_plain or kind == "-" else self.expression(kind, 1) for kind in kinds]
        rules = []
        for _ in range(self.random.randint(1, 4)):
            rule = {}
            for index, kind in enumerate(kinds):
                cell = self.expression("B", 2) if kind == "-" else self.filled(self.random.choice(options(CELLS[kind])), 0)
                rule[f"in{index}"] = self.random.choice([cell, cell, ""])
            for key in keys:
                rule[key] = self.random.choices([self.expression(KEYS[key], 1), "", "null"], [6, 1, 1])[0]
            rules.append(rule)
        return {
            "hitPolicy": "first",
            "inputs": [{"id": f"in{index}", "field": "" if field == "-" else field} for index, field in enumerate(fields)],
            "outputs": [{"id": key, "field": key} for key in keys],
            "rules": rules,
        }

    def computing_node(self) -> tuple[str, Json]:
        keys = self.random.sample(sorted(KEYS), self.random.randint(1, 3))
        keys = [key for key in keys if "o" not in keys or not key.startswith("o.")]
        is_loop = self.random.random() < 0.15
        name = f"r{len(self.nodes)}"
        content: Json = {"passThrough": self.random.random() < 0.9}
        if is_loop:
            content |= {"executionMode": "loop", "inputField": "lines", "outputPath": name}
        elif self.random.random() < 0.1:
            content |= {"inputField": "o", "outputPath": self.random.choice(["o", name])}
        if self.random.random() < 0.6:
            content |= self.table(keys, is_loop)
            if self.random.random() < 0.25:
                content |= {"hitPolicy": "collect", "outputPath": name}
            return "decisionTableNode", content
        values = {key: self.random.choices([self.expression(KEYS[key], 2), "null"], [12, 1])[0] for key in keys}
        values[f"{name}_again"] = self.random.choice([f"$.{keys[0]}", "$nodes.request.n", self.expression("D", 2)])
        expressions = [{"id": key, "key": key, "value": value} for key, value in values.items()]
        return "expressionNode", content | {"expressions": expressions}

    def switch(self) -> Json:
        conditions = [self.expression("B", 1) for _ in range(self.random.randint(1, 2))]
        conditions += self.random.choice([[""], []])
        statements = [{"id": f"s{index}", "condition": condition} for index, condition in enumerate(conditions)]
        return {"hitPolicy": self.random.choice(["first", "first", "collect"]), "statements": statements}

    def add(self, kind: str, content: Json, sources: list[Json]) -> None:
        node = str(len(self.nodes))
        for source in sources:
            edge = {"id": f"e{len(self.edges)}", "sourceId": source["id"], "targetId": node}
            if source["type"] == "switchNode":
                edge["sourceHandle"] = self.random.choice(source["content"]["statements"])["id"]
            self.edges.append(edge)
        self.nodes.append({"id": node, "name": f"step {node}", "type": kind, "content": content})

    def whole(self) -> Json:
        for _ in range(self.random.randint(1, 5)):
            kind, content = ("switchNode", self.switch()) if self.random.random() < 0.25 else self.computing_node()
            self.add(kind, content, self.random.choices(self.nodes[-3:], k=self.random.choice([1, 1, 2])))
        if self.random.random() < 0.5:
            sources = {edge["sourceId"] for edge in self.edges}
            self.add("outputNode", {}, [node for node in self.nodes if node["id"] not in sources])
        self.random.shuffle(self.edges)
        # agree.py starts from the test's input, and does not read its output.
        return {"nodes": self.nodes, "edges": self.edges, "tests": [{"input": EXAMPLE, "output": {}}]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graphs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for index in range(arguments.graphs):
        graph = Graph(f"{arguments.seed} {index}").whole()
        (arguments.folder / f"graph-{index}.json").write_text(json.dumps(graph))


if __name__ == "__main__":
    main()
