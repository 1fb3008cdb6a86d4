#!/usr/bin/env python3
"""Time `spine eval` on the small workload, and measure its peak memory. For Linux.

Usage: batch.py SPINE [--rows N]

The rows are read from a file. The answers go to /dev/null, after one run in which all are checked.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import workloads

RUNS = 3


def repeat(path: Path, header: str, rows: str, times: int) -> Path:
    with path.open("w") as file:
        file.write(header)
        for _ in range(times):
            file.write(rows)
    return path


def as_csv(row: str) -> str:
    return ",".join(json.loads(row, parse_int=str, parse_float=str).values()) + "\n"


def check(command: list[str], rules: list[str], rows: int) -> None:
    marks = cycle(f'"matched_rule_index":{rule},'.encode() for rule in rules)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        right = sum(mark in line for line, mark in zip(process.stdout, marks))
    assert (process.returncode, right) == (0, rows), f"{right} of {rows} answers are right"


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes. The peak is never below this script's own."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main(spine: str, least_rows: int, folder: Path) -> None:
    workloads.write("small", folder, 0)
    text, rules = (folder / "small.jsonl").read_text(), (folder / "small.expected").read_text().split()
    times = -(-least_rows // len(rules))
    rows = times * len(rules)
    csv = "".join(map(as_csv, text.splitlines()))
    for path in repeat(folder / "rows.jsonl", "", text, times), repeat(folder / "rows.csv", "c0,c1,c2\n", csv, times):
        command = [spine, "eval", str(folder / "small.dmn.yaml"), "--input", str(path)]
        check(command, rules, rows)
        seconds, megabytes = zip(*(measure(command) for _ in range(RUNS)))
        speed = rows / statistics.median(seconds) / 1e6
        print(f"{path.name}: {speed:.1f} million rows a second, at most {max(megabytes):.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spine")
    parser.add_argument("--rows", type=int, default=10_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(args.spine, args.rows, Path(scratch))
