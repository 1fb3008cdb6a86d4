#!/usr/bin/env python3
"""Counts the instructions and allocations of each call in `policies.rs`, with callgrind. Needs valgrind.

Usage: instructions.py [NAME ...]

Each profile is left in `target/callgrind`, for `callgrind_annotate`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CALLS = 1_000


def build() -> str:
    command = ["cargo", "bench", "--no-run", "--features", "load", "--bench", "policies", "--message-format", "json"]
    lines = subprocess.check_output(command, cwd=ROOT / "benches", text=True).splitlines()
    return str([program for line in lines if (program := json.loads(line).get("executable"))][-1])


def count(program: str, name: str) -> tuple[float, float]:
    profile = ROOT / "target/callgrind" / name.replace("/", "-")
    profile.parent.mkdir(parents=True, exist_ok=True)
    measured = ["--dump-before=policies::measured", "--dump-after=policies::measured"]
    options = [*measured, "--compress-strings=no", f"--callgrind-out-file={profile}"]
    command = ["valgrind", "--quiet", "--tool=callgrind", *options, program, "--test", "--exact", name]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    # The second of its three parts is the one between the dumps.
    Path(f"{profile}.1").unlink()
    text = Path(f"{profile}.2").replace(profile).read_text()
    instructions = int(re.findall(r"^totals: (\d+)", text, re.MULTILINE)[0])
    allocations = re.findall(r"^cfn=\S*__rust_(?:alloc|alloc_zeroed|realloc)\ncalls=(\d+)", text, re.MULTILINE)
    return instructions / CALLS, sum(map(int, allocations)) / CALLS


def main(wanted: list[str]) -> None:
    program = build()
    listed = subprocess.check_output([program, "--bench", "--list"], text=True)
    for name in re.findall(r"^(\S+): benchmark", listed, re.MULTILINE):
        if not wanted or any(part in name for part in wanted):
            instructions, allocations = count(program, name)
            print(f"{name:32} {instructions:8.0f} instructions {allocations:6.1f} allocations", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
