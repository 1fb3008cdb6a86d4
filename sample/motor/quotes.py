#!/usr/bin/env python3
"""Prints invented quotes for this policy as JSON Lines: quotes.py COUNT.

The quotes are always the same, and a longer run starts with those of a shorter one.
"""

from __future__ import annotations

import argparse
import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

SEED = 2027
VEHICLE_LIST = Path(__file__).resolve().parent / "tables" / "vehicle_groups.dmn.yaml"
DISTRICTS = ["EX4", "EH1", "EC1A", "B15", "M1", "TR7", "LS2", "CF10", "BD3"]


class Dice:
    """Draws only with `random()`, the one method whose sequence every version of Python keeps."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def between(self, least: int, most: int) -> int:
        return least + int(self._random() * (most - least + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def day(self, first_year: int, last_year: int) -> str:
        return f"{self.between(first_year, last_year)}-{self.between(1, 12):02}-{self.between(1, 28):02}"


def claim(dice: Dice) -> dict[str, object]:
    return {"on": dice.day(2018, 2026), "at_fault": dice.chance(0.5), "amount": dice.between(100, 9000)}


def conviction(dice: Dice) -> dict[str, object]:
    return {"on": dice.day(2018, 2026), "code": dice.pick(["SP30", "SP50", "CU80", "DR10"]), "points": 3}


def driver(dice: Dice, number: int) -> dict[str, object]:
    born = dice.between(1945, 2008)
    return {
        "name": f"Driver {number}",
        "born": dice.day(born, born),
        "licensed": dice.day(born + 17, 2026),
        "licence": "full",
        "claims": [claim(dice) for _ in range(dice.pick([0, 0, 1, 2]))],
        "convictions": [conviction(dice) for _ in range(dice.pick([0, 0, 0, 1]))],
    }


def quote(dice: Dice) -> dict[str, object]:
    return {
        "cover_start": dice.day(2027, 2027),
        "cover": dice.pick(["comprehensive", "tpft", "tpo"]),
        "use": dice.pick(["social", "commuting", "business"]),
        "annual_mileage": dice.between(1000, 42000),
        "voluntary_excess": dice.pick([0, 100, 250, 500]),
        "ncd_years": dice.between(0, 12),
        "postcode": f"{dice.pick(DISTRICTS)} 4QJ",
        "parking": dice.pick(["garage", "drive", "street"]),
        "telematics": dice.chance(0.3),
        "multi_car": dice.chance(0.2),
        "pay_annually": True,
    }


def vehicle(dice: Dice, codes: Sequence[str]) -> dict[str, object]:
    return {"abi_code": dice.pick(codes), "value": dice.between(1500, 80000), "modified": dice.chance(0.03)}


def lines(count: int) -> Iterator[str]:
    """The facts of the first `count` quotes, each as one line of JSON."""
    dice = Dice(SEED)
    codes = re.findall(r"'\"(\d+)\"'", VEHICLE_LIST.read_text(encoding="utf-8"))
    for _ in range(count):
        facts = {
            "quote": quote(dice),
            "vehicle": vehicle(dice, codes),
            "drivers": [driver(dice, index + 1) for index in range(dice.between(1, 3))],
        }
        yield json.dumps(facts)


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints invented quotes as JSON Lines.")
    parser.add_argument("count", metavar="COUNT", type=int, help="how many quotes to print")
    for line in lines(parser.parse_args().count):
        print(line)


if __name__ == "__main__":
    main()
