"""Frames, held to what `spine eval` gives for each row."""

import random
import subprocess
import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy
import pandas
import polars
import pyarrow as pa
import pytest

import spine_dmn
from support import ROOT, SAMPLE, SHIPPING, case_file, echo, eval_rows, exact, plain, table

LIBRARIES = {
    "pyarrow": lambda frame: frame,
    "polars": polars.DataFrame,
    "pandas": lambda frame: frame.to_pandas(types_mapper=pandas.ArrowDtype),
    "objects": lambda frame: frame.to_pandas(),
    "batches": lambda frame: pa.RecordBatchReader.from_batches(frame.schema, frame.to_batches(max_chunksize=97)),
}


def rows_of(frame):
    return [plain(row) for row in pa.table(frame).to_pylist()]


def expected_row(line, columns):
    """The row of a frame that says what a line of `spine eval` does."""
    row = dict.fromkeys(columns)
    if "error" in line:
        return {**row, "error": f"{line['error']['code']}: {line['error']['message'].split(': ', 1)[1]}"}
    row |= line.get("outputs", {})
    for node, verdict in line.get("verdicts", {}).items():
        row |= {f"{node}.{name}": value for name, value in (verdict["outputs"] or {}).items()}
    row |= {"status": line.get("status"), "waiting_at": line.get("node")}
    row |= {f"recommended.{line['node']}.{name}": value for name, value in line.get("recommendation", {}).items()}
    return {name: row[name] for name in columns}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("sample", "generator"), [("motor", ["quotes.py"]), ("food-benefit", ["oracle.py", "--facts"])]
)
def test_a_sample_gives_what_the_command_does(library, sample, generator):
    lines = subprocess.check_output([sys.executable, "-B", *generator, "2500"], cwd=SAMPLE / sample, text=True)
    rows = [exact(line) for line in lines.splitlines()]
    # A slice starts part of the way into every buffer.
    frame = LIBRARIES[library](pa.Table.from_pylist(rows).slice(13))
    result = spine_dmn.load(SAMPLE / sample).evaluate_frame(frame)
    assert type(result) is (pa.Table if library == "batches" else type(frame))
    found = rows_of(result)
    assert found == [expected_row(line, list(found[0])) for line in eval_rows(SAMPLE / sample, rows[13:])]
    assert {row["status"] for row in found} == {"completed", "waiting"}


KEYWORDS = {
    "type": "object",
    "additionalProperties": False,
    "required": ["amount", "count", "noted"],
    "properties": {
        "amount": {"type": "number", "exclusiveMinimum": 0, "maximum": 100, "multipleOf": Decimal("0.05")},
        "count": {"type": "integer", "minimum": 1, "exclusiveMaximum": 5},
        "noted": {"type": ["string", "null"], "maxLength": 2},
        "code": {"type": "string", "pattern": "^[A-Z]+$", "minLength": 2},
        "mail": {"type": "string", "format": "email"},
        "day": {"type": "string", "format": "date"},
        "size": {"enum": ["s", "m"], "default": "m"},
        "tier": {"type": "integer", "enum": [1, 3]},
        "bonus": {"type": ["number", "null"], "default": 7},
        "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": True, "minItems": 1, "maxItems": 2},
    },
}
# For each property, some valid values and then some others.
CHOICES = {
    "amount": ([0.05, 100, 33.35], [0, 100.05, 0.07, None, 1e-40]),
    "count": ([1, 4], [0, 5, 1.5, None]),
    "noted": (["é😀", "", None], ["abc"]),
    "code": (["AB", None], ["A", "Ab"]),
    "mail": (["a@example.org", None], ["a"]),
    "day": (["2024-02-29", None], ["2023-02-29", "soon"]),
    "size": (["s", "m", None], ["S"]),
    "tier": ([1, 3, None], [2]),
    "bonus": ([2.5, None], [1e30]),
    "tags": ([["a"], ["a", "b"], None], [[], ["a", "a"], ["a", "b", "c"], [None]]),
}


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_keyword_holds_and_no_bad_row_shifts_another(tmp_path, library):
    outputs = ", ".join(f"{{name: {name}, expression: it.{name}}}" for name in CHOICES)
    policy = table(tmp_path, f"outputs: [{outputs}]", KEYWORDS)
    rng = random.Random(2)
    rows = [{name: rng.choice(choices[rng.random() < 0.08]) for name, choices in CHOICES.items()} for _ in range(3000)]
    frame = LIBRARIES[library](pa.Table.from_pylist([{"it": row} for row in rows]))

    takes_null = ["amount", "count", "noted", "bonus"]
    cases = [
        {"it": {name: value for name, value in row.items() if value is not None or name in takes_null}} for row in rows
    ]
    expected = [expected_row(line, [*CHOICES, "error"]) for line in eval_rows(tmp_path / "t.dmn.yaml", cases)]
    found = rows_of(policy.evaluate_frame(frame, error_column="error"))
    assert found == expected
    assert 1000 < sum(row["error"] is None for row in found) < 2000
    for case, row in zip(cases, expected):
        assert_call_gives(policy, case, row)
        for absent in ["noted", "bonus", "tags"]:
            assert_call_gives(
                policy, {"it": {name: value for name, value in case["it"].items() if name != absent}}, None
            )


def assert_call_gives(policy, facts, expected):
    """A key that names no fact sends the call by way of JSON."""

    def call(facts):
        try:
            return {**plain(policy.evaluate(facts).outputs), "error": None}
        except spine_dmn.CaseError as error:
            return {"error": error.code}

    found = call(facts)
    assert found == call({**facts, "other": 1})
    assert expected is None or found == ({"error": expected["error"].split(":")[0]} if expected["error"] else expected)


RATE_CARD = """hit_policy: UNIQUE
allow: [gap, overlap]
inputs:
  - {name: kg, type: number}
  - {name: age, type: integer, range: "[0..120]", optional: true}
  - {name: zone, values: [home, abroad, moon]}
  - {name: town, type: string}
  - {name: untested, type: number, range: ">= 0"}
outputs: [fee]
rules:
  - {when: {kg: "< 0.3", zone: home}, then: {fee: 1}}
  - {when: {kg: ">= 0.3", zone: home, age: "< 18"}, then: {fee: {expression: kg * 2}}}
  - {when: {kg: ">= 0.3", zone: home, age: ">= 18, null"}, then: {fee: 3}}
  - {when: {zone: abroad}, then: {fee: 4}}
  - {when: {zone: abroad, town: '"Ayr"'}, then: {fee: 5}}
"""


@pytest.mark.parametrize("has_nulls", [False, True])
def test_a_rate_card_gives_what_the_command_does(tmp_path, has_nulls):
    choices = {
        "kg": [0.3, 0.1 + 0.2, 0.29999999999999993, -1.0, 5000.25, *[None] * has_nulls],
        "age": [0, 17, 18, 120, 121, None],
        "zone": ["home", "home", "home", "abroad", "moon", "mars", *[None] * has_nulls],
        "town": ["Ayr", "Rye"],
        "untested": [1.0, 2.0, 3.0, -1.0],
    }
    rng = random.Random(3)
    rows = [{name: rng.choice(values) for name, values in choices.items()} for _ in range(3000)]
    policy = table(tmp_path, RATE_CARD)
    expected = [expected_row(line, ["fee", "error"]) for line in eval_rows(tmp_path / "t.dmn.yaml", rows)]
    frame = pa.Table.from_pylist(rows)
    for given in [frame, polars.DataFrame(frame).with_columns(polars.col("zone").cast(polars.Categorical))]:
        assert rows_of(policy.evaluate_frame(given, error_column="error")) == expected
    assert {(row["error"] or "").split(":")[0] for row in expected} == {
        "",
        "invalid-facts",
        "no-match",
        "multiple-match",
    }
    for row, line in zip(rows, expected):
        assert_call_gives(policy, row, line)


@pytest.mark.parametrize("name", ["small", "large", "lookup", "partition"])
def test_a_workload_has_its_expected_rules(tmp_path, name):
    subprocess.run([sys.executable, "-B", ROOT / "benches/workloads.py", tmp_path, name], check=True)
    frame = polars.read_ndjson(tmp_path / f"{name}.jsonl", infer_schema_length=None)
    result = spine_dmn.load(tmp_path / f"{name}.dmn.yaml").evaluate_frame(polars.concat([frame] * 9))
    assert result["rule"].to_list() == [int(line) for line in (tmp_path / f"{name}.expected").read_text().split()] * 9


def test_the_first_bad_row_is_raised_with_its_place():
    grams = [1] * 40000
    grams[33333] = grams[39999] = -1
    with pytest.raises(spine_dmn.InvalidFacts, match="row 33333: /order/grams: must be at least") as raised:
        spine_dmn.load(SHIPPING).evaluate_frame(polars.DataFrame({"order.grams": grams, "order.zone": "home"}))
    assert (raised.value.row, raised.value.path) == (33333, "/order/grams")


@pytest.mark.parametrize(
    ("ty", "array", "expected"),
    [
        ("number", pa.array([0.1], pa.float32()), Decimal("0.1")),
        ("number", pa.array([2**64 - 1], pa.uint64()), Decimal(2**64 - 1)),
        ("number", pa.array([Decimal("1.50")], pa.decimal32(5, 2)), Decimal("1.5")),
        (
            "number",
            pa.array([Decimal("12345678901234567890.12")], pa.decimal128(38, 18)),
            Decimal("12345678901234567890.12"),
        ),
        ("number", pa.array([Decimal("-1.5")], pa.decimal256(76, 40)), Decimal("-1.5")),
        ("number", pa.array([Decimal("1E+3")], pa.decimal128(5, -2)), 1000),
        ("integer", pa.array([-3], pa.int8()), -3),
        ("string", pa.array(["a"], pa.large_string()), "a"),
        ("string", pa.array(["a string that is not inline"], pa.string_view()), "a string that is not inline"),
        ("string", pa.array(["a"]).dictionary_encode(), "a"),
        ("date", pa.array([date(1969, 12, 31)], pa.date64()), date(1969, 12, 31)),
        ("date", pa.array([date(2027, 1, 2)]).cast(pa.timestamp("ns")), date(2027, 1, 2)),
        ("date-time", pa.array([-1], pa.timestamp("ns")), "1969-12-31T23:59:59.999999999"),
        ("date-time", pa.array([0], pa.timestamp("s", "-05:00")), "1969-12-31T19:00:00-05:00"),
        ("date-time", pa.array([0], pa.timestamp("s", "UTC")), "1970-01-01T00:00:00Z"),
        (
            "date-time",
            pa.array([datetime(2027, 6, 30, 23, 30, tzinfo=timezone.utc)], pa.timestamp("us", "Europe/London")),
            "2027-07-01T00:30:00+01:00",
        ),
        ("time", pa.array([time(9, 30)], pa.time32("ms")), "09:30:00"),
        ("duration", pa.array([timedelta(days=-1, hours=-2)]), "-P1DT2H"),
    ],
)
def test_each_of_arrows_types_is_read(tmp_path, ty, array, expected):
    assert echo(tmp_path, ty).evaluate_frame(pa.table({"x": array}))["y"].to_pylist() == [expected]


@pytest.mark.parametrize(
    ("ty", "array", "said"),
    [
        ("number", pa.array([float("nan")]), "expected a finite number"),
        ("number", pa.array(["1"]), "expected a number, found the string"),
        ("number", pa.array([b"1"]), "Arrow's type Binary is not read"),
        ("number", pa.array([Decimal("1E-30")]), "does not fit"),
        ("date", pa.array([1], pa.timestamp("s")), "not a date written as YYYY-MM-DD"),
        ("date", pa.array([2**31 - 1], pa.date32()), "outside the calendar"),
        ("date-time", pa.array([2**62], pa.timestamp("s", "Asia/Tokyo")), "outside the calendar"),
        ("date-time", pa.array([0], pa.timestamp("s", "Mars/Olympus")), "no time zone"),
    ],
)
def test_a_wrong_cell_names_its_path(tmp_path, ty, array, said):
    with pytest.raises(spine_dmn.InvalidFacts, match=f"row 0: /x: .*{said}"):
        echo(tmp_path, ty).evaluate_frame(pa.table({"x": array}))


@pytest.mark.parametrize(
    "kind", [pa.list_, pa.large_list, pa.list_view, pa.large_list_view, lambda item: pa.list_(item, 2)]
)
def test_each_kind_of_list_is_read(tmp_path, kind):
    policy = table(
        tmp_path, "outputs: [{name: y, expression: sum(it)}]", {"type": "array", "items": {"type": "integer"}}
    )
    frame = pa.table({"it": pa.array([[1, 2], [3, 4], [5, 6]], kind(pa.int32()))}).slice(1)
    assert policy.evaluate_frame(frame)["y"].to_pylist() == [7, 11]


def test_unions_and_maps_are_read(tmp_path):
    def variant(tag, name):
        properties = {"kind": {"const": tag}, name: {"type": "integer"}}
        return {"type": "object", "required": ["kind", name], "additionalProperties": False, "properties": properties}

    policy = table(
        tmp_path, "outputs: [{name: y, expression: it.a}]", {"oneOf": [variant("x", "a"), variant("y", "b")]}
    )
    structs = pa.array([{"kind": "x", "a": 1}, {"kind": "y", "b": 2}])
    assert policy.evaluate_frame(pa.table({"it": structs}))["y"].to_pylist() == [1, None]
    policy = table(
        tmp_path, "outputs: [{name: y, expression: it.a}]", {"type": "object", "properties": {"a": {"type": "integer"}}}
    )
    maps = pa.array([[("a", 1)], [("zzz", 2)]], pa.map_(pa.string(), pa.int8()))
    assert policy.evaluate_frame(pa.table({"it": maps}))["y"].to_pylist() == [1, None]


def test_the_schema_comes_from_the_policy_and_no_number_is_rounded(tmp_path):
    outputs = [
        "{name: cents, expression: 'round half up(x / 3, 2)'}",
        "{name: third, expression: x / 3}",
        "{name: whole, type: integer, expression: '1'}",
        "{name: all, expression: '{days: [date(\"2027-01-02\")], is: true}'}",
    ]
    policy = table(
        tmp_path, f"inputs: [{{name: x, type: number}}]\noutputs: [{', '.join(outputs)}]\nrules: [{{then: {{}}}}]"
    )
    result = policy.evaluate_frame(pa.table({"x": [1]}))
    inner = pa.struct({"days": pa.list_(pa.date32()), "is": pa.bool_()})
    assert result.schema.types == [pa.decimal128(38, 2), pa.decimal128(38, 28), pa.int64(), inner]
    assert result.to_pylist() == [policy.evaluate({"x": 1}).outputs]
    assert policy.evaluate_frame(pa.table({"x": pa.array([], pa.int64())})).schema == result.schema

    assert policy.evaluate_frame(pa.table({"x": [3 * 10**15]}))["third"].to_pylist() == [10**15]
    for frame, options in [({"x": [3 * 10**15, 1]}, {}), ({"x": [1]}, {"scale": 6})]:
        with pytest.raises(spine_dmn.UsageError, match="in `third`, 0.3333333333333333333333333333 does not fit"):
            policy.evaluate_frame(pa.table(frame), **options)


def test_pandas_keeps_its_index_and_may_hold_anything_else():
    frame = pandas.DataFrame({"order.grams": [1, None, 42500], "order.zone": "home", "junk": [object(), 1, "a"]})
    frame.index = pandas.Index(["c", "a", "a"], name="id")
    result = spine_dmn.load(SHIPPING).evaluate_frame(frame, error_column="why")
    assert result.index.equals(frame.index)
    assert result["fee"].tolist() == [Decimal("4.5"), pandas.NA, 34]
    assert result["why"].iloc[1] == "invalid-facts: /order/grams: expected an integer, found null"


@pytest.mark.parametrize(
    ("ty", "values"),
    [
        (
            "date-time",
            [datetime.fromisoformat(f"2027-01-01T23:30:00{offset}") for offset in ["+00:00", "-08:00", ""]] + [5],
        ),
        ("number", [2.5, True, numpy.float32(0.1), Decimal("Infinity"), "heavy", 10**25, {1}]),
        ("date", [date(2027, 1, 1), 45000, "2027-01-02"]),
        ("string", ["a", "\ud800"]),
    ],
)
def test_each_of_pandas_objects_is_read_as_it_is(tmp_path, ty, values):
    body = f"inputs: [{{name: x, type: {ty}}}]\noutputs: [y]\nrules: [{{then: {{y: {{expression: string(x)}}}}}}]"
    policy = table(tmp_path, body)

    def alone(value):
        try:
            return {**policy.evaluate({"x": value}).outputs, "error": None}
        except spine_dmn.InvalidFacts as error:
            return {"y": None, "error": f"invalid-facts: {error}"}

    frame = pandas.DataFrame({"x": pandas.Series(values, dtype=object)})
    assert rows_of(policy.evaluate_frame(frame, error_column="error")) == list(map(alone, values))


def test_a_dict_in_pandas_keeps_an_absent_key_apart_from_a_null(tmp_path):
    given = {"amount": 1, "count": 1, "noted": None}
    frame = pandas.DataFrame({"it": [{**given, "bonus": 1}, given, {**given, "bonus": None, "size": None}]})
    result = table(tmp_path, "outputs: [{name: y, expression: it.bonus}]", KEYWORDS).evaluate_frame(frame)
    assert result["y"].tolist() == [1, 7, pandas.NA]


def test_a_frame_that_cannot_fit_is_refused_at_once(tmp_path):
    policy = spine_dmn.load(SHIPPING)
    for columns, said in [
        ({"order.grams": [1]}, "`order.zone` is required, and has no column"),
        ({"Order.grams": [1]}, "there is a `Order.grams`"),
        ({"order": [{"zone": "home"}], "order.grams": [1]}, "`order` is in more than one column"),
    ]:
        with pytest.raises(spine_dmn.InvalidFacts, match=said):
            policy.evaluate_frame(pa.table(columns), error_column="error")
    frame = polars.DataFrame({"order.grams": [1], "order.zone": "home"})
    for given, options, said in [
        (frame.lazy(), {}, "collect"),
        ([{"order": 1}], {}, "found list"),
        (frame, {"error_column": "fee"}, "two columns would be named `fee`"),
        (frame, {"threads": 0}, "at least 1"),
        (frame, {"scale": -1}, "from 0 to 28"),
        (frame, {"scale": 29}, "from 0 to 28"),
    ]:
        with pytest.raises(spine_dmn.UsageError, match=said):
            policy.evaluate_frame(given, **options)
    with pytest.raises(spine_dmn.InvalidFacts, match="there is a `Age`"):
        table(tmp_path, RATE_CARD).evaluate_frame(pa.table({"kg": [1], "Age": [1]}))


def test_a_stream_that_breaks_off_gives_no_result():
    batch = pa.record_batch({"order.grams": [1], "order.zone": ["home"]})

    def batches():
        yield batch
        raise OSError("the disk is gone")

    with pytest.raises(spine_dmn.Unreadable, match="the disk is gone"):
        spine_dmn.load(SHIPPING).evaluate_frame(pa.RecordBatchReader.from_batches(batch.schema, batches()))


def test_rows_may_hold_answers_and_decisions():
    policy = spine_dmn.load(SAMPLE / "tcf-compliance")
    case = {"input": case_file("tcf-compliance", "facts"), "edges": {"excuse": case_file("tcf-compliance", "excuse")}}
    decisions = [case_file("tcf-compliance", "decision"), {"decided_by": "Ada", "accept": True}]
    rows = [{**case, "answers": {"delegate": decision}} for decision in decisions] + [{**case, "answers": {}}]
    found = rows_of(policy.evaluate_frame(pa.Table.from_struct_array(pa.array(rows)), cases=True))
    assert found == [
        expected_row(line, list(found[0])) for line in eval_rows(SAMPLE / "tcf-compliance", rows, "--cases")
    ]
    assert [row["delegate.finding"] for row in found] == ["reasonable_excuse", "no_reasonable_excuse", None]
    with pytest.raises(spine_dmn.UsageError, match="`excuse` needs an agent's answer"):
        policy.evaluate_frame(pa.Table.from_pylist([case["input"]]))
