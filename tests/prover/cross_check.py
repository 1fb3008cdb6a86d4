#!/usr/bin/env python3
"""Ask z3 about every formula that the solver finds impossible in the prover's tests and in the samples.

Usage: cross_check.py WORK_DIR [POLICY...]

It needs the `z3` command, as from `pip install z3-solver`. Each formula is asked twice. Without the solver's lemmas,
z3 must not find a case if it was given the meaning of every function. With them, it must never find one.
The exit code is 1 if it does.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_MS = 2_000
WRONG = "WRONG"


def collect(folder: Path, policies: list[Path]) -> None:
    environment = {**os.environ, "SPINE_SMTLIB": str(folder)}
    packages = ["-p", "spine-dmn-prover-tests", "--features", "spine-dmn-prover-tests/smtlib"]
    subprocess.run(["cargo", "test", "--quiet", *packages], cwd=ROOT, env=environment, check=True)
    subprocess.run(["cargo", "build", "--quiet", "-p", "spine-dmn-cli", *packages], cwd=ROOT, check=True)
    spine = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/spine"
    for policy in policies:
        subprocess.run([spine, "check", policy], env=environment, check=False, capture_output=True)


def judge(formula: Path) -> str:
    command = ["z3", f"-t:{PATIENCE_MS}", f"-T:{4 * PATIENCE_MS // 1000}", str(formula)]
    printed = subprocess.run(command, check=False, capture_output=True, text=True).stdout
    if "(error" in printed and "canceled" not in printed:
        sys.exit(f"z3 cannot read {formula}: {printed}")
    words = [word for word in printed.split() if word in ("exact", "loose", "sat", "unsat", "unknown")]
    meaning, alone, with_lemmas = [*words, "unknown", "unknown", "unknown"][:3]
    if with_lemmas == "sat" or (alone, meaning) == ("sat", "exact"):
        print(f"z3 finds a case of {formula}")
        return WRONG
    if alone == "unsat":
        return "confirmed without the lemmas"
    return "confirmed with the lemmas" if with_lemmas == "unsat" else "left open by z3"


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=sys.argv[1])).resolve()
    collect(folder, [*sorted(ROOT.glob("sample/*/workflow.yaml")), *map(Path, sys.argv[2:])])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tally = Counter(pool.map(judge, sorted(folder.iterdir())))
    for outcome, count in tally.most_common():
        print(f"{count} {outcome}")
    return 0 if tally and WRONG not in tally else 1


if __name__ == "__main__":
    sys.exit(main())
