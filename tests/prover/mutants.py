#!/usr/bin/env python3
"""Break the code that proofs trust, in one way at a time, and see that some test fails.

Usage: mutants.py WORK_DIR [WORD]

The checkout is copied into WORK_DIR, which must be outside it, and is changed only there. With WORD, only the mutants
whose description has it are tried. The exit code is 1 if a mutant survives.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SOURCE = "compiler/prove/src"
# The quickest to build come first.
SUITES = [
    ["-p", "spine-dmn-prover-tests"],
    ["-p", "spine-dmn-prove"],
    ["-p", "spine-dmn", "--test", "compiler"],
]


class Mutant(NamedTuple):
    description: str
    file: str
    old: str
    new: str


MUTANTS = [
    Mutant("`<=` is `<`", "lower/compare.rs", "AtMost => self.terms.at_most(x, y)", "AtMost => self.terms.less(x, y)"),
    Mutant(
        "half up is half down",
        "lower/arithmetic.rs",
        "by_sign(raised, lowered, true)",
        "by_sign(raised, lowered, false)",
    ),
    Mutant("half even is half odd", "lower/arithmetic.rs", "and(is_half, is_odd)", "and(is_half, !is_odd)"),
    Mutant("decimals never round", "lower/arithmetic.rs", "self.terms.rounded(exact)", "exact"),
    Mutant("a week starts a day late", "lower/dates.rs", "shifted(day, 3.into())", "shifted(day, 2.into())"),
    Mutant("`and` is `or`", "lower/expr.rs", "self.connect(false, left", "self.connect(true, left"),
    Mutant(
        "a filter keeps every item", "lower/expr.rs", "and(item.is_there, is_kept)", "and(item.is_there, Lit::TRUE)"
    ),
    Mutant("the least item is the greatest", "lower/folds.rs", "if is_greatest { 1 } else { -1 }", "1"),
    Mutant(
        "repeats are not dropped", "lower/lists.rs", "inputs, items, Terms::at_most)", "inputs, items, Terms::equal)"
    ),
    Mutant(
        "a long list has a first item", "lower/inputs.rs", "integers(fewest, most)", "integers(fewest.max(1), most)"
    ),
    Mutant("items are paired by slot", "lower/compare.rs", "a.is_there == b.is_there && a.probe", "a.probe"),
    Mutant(
        "only the first hit is collected",
        "lower/table.rs",
        "{ matches } else { is_first }",
        "{ is_first } else { is_first }",
    ),
    Mutant(
        "two hits never clash",
        "lower/table.rs",
        "self.fail(is_second, Cause::Clash)",
        "self.fail(Lit::FALSE, Cause::Clash)",
    ),
    Mutant("dividing by zero is allowed", "lower/arithmetic.rs", "self.fail(is_zero, Cause::Arithmetic)", "()"),
    Mutant("an item bounds a total of any sign", "term/numbers.rs", "if each.is_never_negative() {", "if true {"),
    Mutant("a product has the wrong sign", "solve/points.rs", "usize::from(own == other)", "usize::from(own != other)"),
    Mutant("a rule is lifted without its grounds", "solve/lift.rs", "|&lit| lit != exception", "|_| false"),
    Mutant(
        "the checker lets variables stay", "solve/farkas.rs", "factor.is_zero()) &&", "factor.is_zero() || true) &&"
    ),
    Mutant("the checker ignores strictness", "solve/farkas.rs", "limit.is_zero() && is_strict", "limit.is_zero()"),
    Mutant("the checker takes any multiplier", "solve/farkas.rs", "multiplier.sign().is_gt()", "true"),
    Mutant(
        "the simplex method blames one bound", "solve/simplex.rs", "Err(blocked.chain(", "Err(blocked.take(0).chain("
    ),
]


def copy_checkout(work: Path) -> None:
    # Copies get the present time, so that Cargo keeps nothing that it built from an earlier mutant.
    left_out = shutil.ignore_patterns("target", ".git")
    shutil.copytree(ROOT, work, ignore=left_out, copy_function=shutil.copy, dirs_exist_ok=True)


def failed_tests(work: Path, suites: list[list[str]]) -> list[str]:
    """Those of the first suite that has any."""
    environment = {**os.environ, "CARGO_PROFILE_DEV_DEBUG": "0", "INSTA_UPDATE": "no"}
    for suite in suites:
        done = subprocess.run(
            ["cargo", "test", *suite], cwd=work, env=environment, check=False, capture_output=True, text=True
        )
        failed = [line.split()[1] for line in done.stdout.splitlines() if line.endswith("... FAILED")]
        if failed:
            return failed
        if done.returncode != 0:
            sys.exit(f"the tests did not run:\n{done.stderr}")
    return []


def is_caught(work: Path, mutant: Mutant) -> bool:
    path = work / SOURCE / mutant.file
    original = path.read_text()
    if original.count(mutant.old) != 1:
        sys.exit(f"{mutant.file} must have `{mutant.old}` once: bring this mutant up to date")
    path.write_text(original.replace(mutant.old, mutant.new))
    try:
        failed = failed_tests(work, SUITES)
    finally:
        path.write_text(original)
    print(f"{mutant.description}: {f'caught by {failed[0]}' if failed else 'SURVIVED'}", flush=True)
    return bool(failed)


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    work, word = Path(sys.argv[1]), "".join(sys.argv[2:])
    copy_checkout(work)
    if failed := failed_tests(work, SUITES[:2]):
        sys.exit(f"{failed[0]} fails with no mutant")
    caught = [is_caught(work, mutant) for mutant in MUTANTS if word in mutant.description]
    print(f"{sum(caught)} of {len(caught)} mutants were caught")
    return 0 if caught and all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
