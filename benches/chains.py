#!/usr/bin/env python3
"""Time `spine eval` on a chain of tables, with ten times the rules and with ten times the items. For Linux.

Usage: chains.py SPINE

The chain looks up a customer's discount, prices each line of an order with it, and adds the lines up.
Every answer is checked first. The time to load the policy is taken off.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

RUNS = 5
# Rules in the lookup table, lines in an order, and orders.
SIZES = [(4_000, 10, 50_000), (40_000, 10, 50_000), (4_000, 1_000, 500), (4_000, 10_000, 50), (4_000, 10, 500_000)]

WORKFLOW = """name: invoice
version: 1
input_data: {order: {schema: order.json}}
nodes:
  - {id: discount, decision: discount.dmn.yaml, inputs: [order]}
  - {id: priced, decision: priced.dmn.yaml, inputs: [order, discount], for_each: {line: order.lines}}
  - {id: total, decision: total.dmn.yaml, inputs: [priced]}
"""
DISCOUNT = """id: discount
version: 1
inputs: [{name: customer, expression: order.customer}]
outputs: [{name: percent, type: integer}]
default: {percent: 0}
rules:
"""
RULE = """  - {when: {customer: '"C%d"'}, then: {percent: %d}}\n"""
# It reads the order beside its item, which must not copy the order's other lines.
PRICED = """id: priced
version: 1
inputs: [{name: is_bulk, expression: line.units >= order.bulk_from}]
outputs: [{name: cost, type: number}]
rules:
  - {when: {is_bulk: true}, then: {cost: {expression: line.units * line.price * (100 - discount.percent) / 100}}}
  - {when: {is_bulk: false}, then: {cost: {expression: line.units * line.price}}}
"""
TOTAL = """id: total
version: 1
outputs: [{name: due, type: number}]
rules: [{then: {due: {expression: sum(priced.cost)}}}]
"""
BULK_FROM = 10


def object_of(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def percent_of(customer: int) -> int:
    return customer % 30


def write_policy(folder: Path, rules: int) -> Path:
    integer = {"type": "integer"}
    lines = {"type": "array", "items": object_of(units=integer, price=integer)}
    order = object_of(customer={"type": "string"}, bulk_from=integer, lines=lines)
    rows = (RULE % (customer, percent_of(customer)) for customer in range(rules))
    (folder / "order.json").write_text(json.dumps(order))
    (folder / "discount.dmn.yaml").write_text(DISCOUNT + "".join(rows))
    (folder / "priced.dmn.yaml").write_text(PRICED)
    (folder / "total.dmn.yaml").write_text(TOTAL)
    (folder / "workflow.yaml").write_text(WORKFLOW)
    return folder / "workflow.yaml"


def write_orders(path: Path, rules: int, items: int, orders: int) -> list[int]:
    """Gives what is due for each, in hundredths."""
    rng = random.Random(1)
    dues = []
    with path.open("w") as file:
        for _ in range(orders):
            customer = rng.randrange(rules)
            lines = [{"units": rng.randint(1, 20), "price": rng.randint(1, 99)} for _ in range(items)]
            print(json.dumps({"order": {"customer": f"C{customer}", "bulk_from": BULK_FROM, "lines": lines}}), file=file)
            shares = [100 - percent_of(customer) if line["units"] >= BULK_FROM else 100 for line in lines]
            dues.append(sum(line["units"] * line["price"] * share for line, share in zip(lines, shares)))
    return dues


def check(command: list[str], dues: list[int]) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        for line, due in zip(process.stdout, dues, strict=True):
            answer = json.loads(line, parse_float=Decimal)
            assert answer["verdicts"]["total"]["outputs"]["due"] * 100 == due, line[:200]


def measure(command: list[str]) -> tuple[float, float]:
    """CPU seconds, and the peak resident megabytes. The peak is never below this script's own."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def prepare(spine: str, folder: Path, rules: int, items: int, orders: int) -> tuple[list[str], list[str]]:
    """The command that decides every order, and one that does little but load the policy."""
    folder.mkdir()
    command = [spine, "eval", str(write_policy(folder, rules)), "--jobs", "1", "--input"]
    every_order = [*command, str(folder / "orders.jsonl")]
    check(every_order, write_orders(folder / "orders.jsonl", rules, items, orders))
    write_orders(folder / "one.jsonl", rules, items=1, orders=1)
    return every_order, [*command, str(folder / "one.jsonl")]


def main(spine: str, scratch: Path) -> None:
    commands = [prepare(spine, scratch / str(number), *size) for number, size in enumerate(SIZES)]
    # Each round has every size, so that a slow spell does not fall on one of them.
    rounds = [[(measure(every), measure(one)) for every, one in commands] for _ in range(RUNS)]
    for (rules, items, orders), runs in zip(SIZES, zip(*rounds)):
        microseconds = statistics.median(every[0] - one[0] for every, one in runs) / orders * 1e6
        megabytes = max(every[1] for every, _ in runs)
        print(
            f"{rules:6} rules, {items:5} items, {orders:6} orders: "
            f"{microseconds:7.1f} µs an order, {microseconds / items:.2f} an item, at most {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spine")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().spine, Path(scratch))
