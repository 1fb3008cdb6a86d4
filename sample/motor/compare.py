#!/usr/bin/env python3
"""Rates the quotes of quotes.py and compares them with tests/premiums.csv: compare.py SPINE.

Exits 1 if any outcome, premium or total differs.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import quotes

HERE = Path(__file__).resolve().parent
COUNT = 2000


class Rating(NamedTuple):
    outcome: str
    premium: Decimal | None = None
    total: Decimal | None = None

    def __str__(self) -> str:
        return self.outcome if self.premium is None else f"{self.outcome} at {self.premium} ({self.total} with tax)"


def stored() -> list[Rating]:
    with (HERE / "tests" / "premiums.csv").open(encoding="utf-8", newline="") as file:
        return [Rating(row["outcome"], Decimal(row["premium"]), Decimal(row["total"])) for row in csv.DictReader(file)]


def rating(line: str) -> Rating:
    """Reads a line of `spine eval`. A referred quote waits for its underwriter, so it has only a recommendation."""
    row = json.loads(line, parse_float=Decimal, parse_int=Decimal)
    if "error" in row:
        return Rating(f"error[{row['error']['code']}]")
    underwriting = row["recommendation"] if row["status"] == "waiting" else row["verdicts"]["underwriting"]["outputs"]
    price = row["verdicts"]["price"]["outputs"]
    if price is None:
        return Rating(underwriting["outcome"])
    return Rating(underwriting["outcome"], price["premium"], price["total"])


def rated(spine: str) -> list[Rating]:
    command = [spine, "eval", str(HERE / "workflow.yaml"), "--input", "-", "--input-format", "jsonl"]
    rows = "".join(f"{line}\n" for line in quotes.lines(COUNT))
    # A row that fails has its own line of output, and so counts as a difference.
    try:
        run = subprocess.run(command, input=rows, stdout=subprocess.PIPE, encoding="utf-8", check=False)
    except OSError as error:
        sys.exit(f"cannot run {spine}: {error.strerror}")
    return [rating(line) for line in run.stdout.splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares the policy's premiums with tests/premiums.csv.")
    parser.add_argument("spine", metavar="SPINE", help="the spine command")
    pairs = list(zip_longest(stored(), rated(parser.parse_args().spine), fillvalue="nothing"))
    differences = [
        f"quote {number}: expected {expected}, got {got}"
        for number, (expected, got) in enumerate(pairs, start=1)
        if expected != got
    ]
    first = f"; the first is {differences[0]}" if differences else ""
    print(f"{len(pairs)} quotes: {len(differences)} differ{first}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
