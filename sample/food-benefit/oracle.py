#!/usr/bin/env python3
"""Compares the sample with the same policy in plain Python, on random households.

Usage: oracle.py SPINE [HOUSEHOLDS]

With `--facts` in place of SPINE, it prints the households' facts as JSON Lines.

The calculation uses exact fractions and reads no Spine file. Its figures are illustrative.
"""

import json
import random
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date
from fractions import Fraction
from math import ceil, floor
from pathlib import Path


@dataclass(frozen=True)
class Year:
    """A fiscal year's figures. A scale has one for each size from 1 to 8, then one for each further person."""

    maximum: list[int]
    net_limit: list[int]
    gross_limit: list[int]
    standard: list[int]
    poverty: tuple[int, int]
    shelter_cap: int
    homeless: Fraction
    minimum: int
    assets: int
    special_assets: int


@dataclass(frozen=True)
class State:
    broad_percent: int | None
    utilities: dict[str, int]
    medical: int


@dataclass(frozen=True)
class Member:
    name: str
    birth_date: date
    disabled: bool
    immigration: str
    school: str
    work_hours: int
    disqualified: bool
    earned: Fraction
    unearned: Fraction
    medical: Fraction


@dataclass(frozen=True)
class Household:
    id: str
    benefit_month: date
    state: str
    members: list[Member]
    shelter_cost: Fraction
    utilities: str
    homeless: bool
    dependent_care: Fraction
    child_support_paid: Fraction
    assets: Fraction

    def fiscal_year(self) -> int:
        return self.benefit_month.year + (self.benefit_month.month >= 10)

    def age(self, member: Member) -> int:
        day, born = self.benefit_month, member.birth_date
        return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


@dataclass(frozen=True)
class Outcome:
    action: str
    benefit: int
    codes: list[str]


YEARS = {
    2024: Year(
        maximum=[291, 535, 766, 973, 1155, 1386, 1532, 1751, 219],
        net_limit=[1215, 1644, 2072, 2500, 2929, 3357, 3785, 4214, 429],
        gross_limit=[1580, 2137, 2694, 3250, 3807, 4364, 4921, 5478, 557],
        standard=[198, 198, 198, 208, 244, 279],
        poverty=(14580, 5140), shelter_cap=672, homeless=Fraction("179.66"),
        minimum=23, assets=2750, special_assets=4250,
    ),
    2025: Year(
        maximum=[292, 536, 768, 975, 1158, 1390, 1536, 1756, 220],
        net_limit=[1255, 1704, 2152, 2600, 3049, 3497, 3945, 4394, 449],
        gross_limit=[1632, 2215, 2798, 3380, 3963, 4546, 5129, 5712, 583],
        standard=[204, 204, 204, 217, 254, 291],
        poverty=(15060, 5380), shelter_cap=712, homeless=Fraction("190.30"),
        minimum=23, assets=3000, special_assets=4500,
    ),
    2026: Year(
        maximum=[298, 546, 785, 994, 1183, 1421, 1571, 1789, 218],
        net_limit=[1305, 1763, 2221, 2680, 3138, 3596, 4055, 4513, 459],
        gross_limit=[1696, 2292, 2888, 3483, 4079, 4675, 5271, 5867, 596],
        standard=[209, 209, 209, 223, 261, 299],
        poverty=(15650, 5500), shelter_cap=744, homeless=Fraction("198.99"),
        minimum=24, assets=3000, special_assets=4500,
    ),
}
STATES = {
    "AA": State(None, {"none": 0, "limited": 300, "heating": 450}, 0),
    "BB": State(200, {"none": 0, "limited": 166, "heating": 645}, 120),
    "CC": State(165, {"none": 0, "limited": 390, "heating": 430}, 135),
}
OUTCOMES = ["approve", "deny", "no_eligible_member", "gross_income", "net_income", "resources", "zero_benefit"]
ZERO = Fraction(0)


def half_up(amount: Fraction, places: int = 0) -> Fraction:
    unit = Fraction(1, 10) ** places
    return floor(amount / unit + Fraction(1, 2)) * unit


def by_size(scale: list[int], size: int) -> int:
    return scale[size - 1] if size <= 8 else scale[7] + scale[8] * (size - 8)


def is_left_out(household: Household, member: Member) -> bool:
    """A student with no exemption is left out, with their income."""
    young_child = any(household.age(other) < 6 for other in household.members)
    exempt = member.disabled or member.work_hours >= 20 or young_child
    return member.school == "college" and 18 <= household.age(member) <= 49 and not exempt


def income(household: Household, home: list[Member], size: int) -> tuple[Fraction, Fraction]:
    """The earned and the unearned income that count."""
    earned = unearned = ZERO
    for member in home:
        pay = ZERO if household.age(member) < 18 and member.school == "k12" else member.earned
        other = member.unearned
        if member.immigration == "ineligible" and not member.disqualified:
            share = Fraction(size, len(home))
            pay, other = half_up(pay * share, 2), half_up(other * share, 2)
        earned += pay
        unearned += other
    return earned, unearned


def decide(household: Household) -> Outcome:
    year, state = YEARS[household.fiscal_year()], STATES[household.state]
    home = [member for member in household.members if not is_left_out(household, member)]
    unit = [member for member in home if not member.disqualified and member.immigration != "ineligible"]
    size = len(unit)
    if size == 0:
        return Outcome("deny", 0, ["no_eligible_member"])
    special = [member for member in unit if household.age(member) >= 60 or member.disabled]

    earned, unearned = income(household, home, size)
    gross = earned + unearned
    adjusted = gross - earned / 5 - year.standard[min(size, 6) - 1]
    adjusted -= household.dependent_care + household.child_support_paid
    medical = sum((member.medical for member in special), ZERO)
    if medical > 35:
        adjusted -= max(medical - 35, Fraction(state.medical))
    adjusted = max(adjusted, ZERO)

    shelter = max(household.shelter_cost + state.utilities[household.utilities] - adjusted / 2, ZERO)
    if not special:
        shelter = min(shelter, Fraction(year.shelter_cap))
    if household.homeless and household.shelter_cost > 0:
        shelter = max(shelter, year.homeless)
    net = half_up(max(adjusted - shelter, ZERO))
    benefit = max(floor(by_size(year.maximum, size) - net * 3 / 10), year.minimum if size <= 2 else 0)

    percent = None if any(member.disqualified for member in home) else state.broad_percent
    scale = year.gross_limit
    if percent is not None:
        first, further = year.poverty
        yearly = [first + further * others for others in range(8)] + [further]
        scale = [ceil(Fraction(amount * percent, 1200)) for amount in yearly]
    within_gross = gross <= by_size(scale, size)
    categorical = percent is not None and within_gross

    failures = {
        "gross_income": not special and not within_gross,
        "net_income": not categorical and net > by_size(year.net_limit, size),
        "resources": not categorical and household.assets > (year.special_assets if special else year.assets),
        "zero_benefit": benefit == 0,
    }
    codes = [code for code, failed in failures.items() if failed]
    return Outcome("deny", 0, codes) if codes else Outcome("approve", benefit, [])


def money(rng: random.Random, chance: float, least: int, most: int) -> Fraction:
    return Fraction(rng.randint(least * 100, most * 100), 100) if rng.random() < chance else ZERO


def make_member(rng: random.Random, position: int, year: int) -> Member:
    age = rng.randint(19, 85) if position == 0 or rng.random() < 0.3 else rng.randint(1, 18)
    adult = age >= 18
    return Member(
        name=f"p{position}",
        birth_date=date(year - age, rng.randint(1, 12), rng.choice([1, 2, 15, 28])),
        disabled=rng.random() < 0.08,
        immigration=rng.choices(["citizen", "qualified", "ineligible"], [88, 6, 6])[0],
        school="k12" if 5 < age < 19 else "college" if adult and rng.random() < 0.08 else "none",
        work_hours=rng.choice([0, 19, 20, 40]) if adult else 0,
        disqualified=adult and rng.random() < 0.02,
        earned=money(rng, 0.5 if 16 <= age < 66 else 0, 100, 3400),
        unearned=money(rng, 0.8 if age >= 62 else 0.15 if adult else 0.03, 50, 1900),
        medical=money(rng, 0.4, 0, 400),
    )


def make_household(rng: random.Random, number: int) -> Household:
    month = rng.randint(1, 12)
    year = list(YEARS)[number % len(YEARS)] - (month >= 10)
    size = rng.choices(range(1, 12), [32, 22, 15, 12, 7, 4, 3, 2, 1, 1, 1])[0]
    return Household(
        id=f"H{number}",
        benefit_month=date(year, month, 1),
        state=rng.choice(list(STATES)),
        members=[make_member(rng, position, year) for position in range(size)],
        shelter_cost=money(rng, 0.85, 50, 1900),
        utilities=rng.choice(["none", "limited", "heating"]),
        homeless=rng.random() < 0.05,
        dependent_care=money(rng, 0.15, 20, 700),
        child_support_paid=money(rng, 0.06, 20, 500),
        assets=money(rng, 0.6, 0, 5200),
    )


def as_json(value: date | Fraction) -> str | float:
    """Dollars and cents of this size print exactly from a float."""
    return value.isoformat() if isinstance(value, date) else float(value)


def as_facts(household: Household) -> dict[str, object]:
    return {"household": asdict(household), "pay_stub": None}


def as_case(household: Household) -> str:
    """A row for `spine eval --cases`, in which the caseworker accepts any denial."""
    answers = {"determination": {"decided_by": "Oracle", "accept": True}}
    return json.dumps({"input": as_facts(household), "answers": answers}, default=as_json) + "\n"


def read_outcome(line: str) -> Outcome | None:
    row = json.loads(line)
    if row.get("status") != "completed":
        return None
    decided = row["verdicts"]["determination"]["outputs"]
    return Outcome(decided["action"], decided["benefit"], row["verdicts"]["reasons"]["outputs"]["code"])


def main(arguments: list[str]) -> int:
    if len(arguments) not in (1, 2) or not all(count.isdecimal() for count in arguments[1:]):
        print("usage: oracle.py SPINE [HOUSEHOLDS]", file=sys.stderr)
        return 2
    rng = random.Random(1)
    count = int(arguments[1]) if len(arguments) == 2 else 20000
    households = [make_household(rng, number) for number in range(count)]
    if arguments[0] == "--facts":
        sys.stdout.writelines(json.dumps(as_facts(household), default=as_json) + "\n" for household in households)
        return 0
    workflow = Path(__file__).resolve().with_name("workflow.yaml")
    command = [arguments[0], "eval", str(workflow), "--cases", "--input", "-", "--input-format", "jsonl"]
    rows = "".join(as_case(household) for household in households)
    run = subprocess.run(command, input=rows, stdout=subprocess.PIPE, text=True, check=False)
    lines = run.stdout.splitlines()
    if len(lines) != count:
        print(f"food-benefit: {len(lines)} answers for {count} households, exit code {run.returncode}")
        return 1

    differences = 0
    unmet = {f"{year} {outcome}" for year in YEARS for outcome in OUTCOMES}
    for household, line in zip(households, lines):
        expected = decide(household)
        unmet -= {f"{household.fiscal_year()} {outcome}" for outcome in [expected.action, *expected.codes]}
        if read_outcome(line) != expected:
            differences += 1
            if differences <= 3:
                print(f"{as_case(household)}  expected {expected}\n  got {line}", file=sys.stderr)
    coverage = "never met: " + ", ".join(sorted(unmet)) if unmet else "every outcome met in every year"
    print(f"food-benefit: {count} households, {differences} differences, {coverage}")
    return 1 if differences or unmet or run.returncode else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
