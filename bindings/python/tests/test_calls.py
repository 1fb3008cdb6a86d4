"""One case at a time."""

import enum
import pickle
import random
import shutil
import struct
import sys
import threading
from collections import OrderedDict, namedtuple
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy
import pandas
import pyarrow
import pydantic
import pytest

import spine_dmn
from support import ROOT, SAMPLE, SHIPPING, STORED, case_file, echo, eval_rows, plain, spine, table, write

ORDER = {"order": {"grams": 42500, "zone": "home"}}


def test_a_table_gives_its_outputs_and_its_rule():
    policy = spine_dmn.load(SHIPPING)
    light = {"order": {"grams": 1, "zone": "home"}}
    assert policy.evaluate(light) == spine_dmn.Result({"fee": Decimal("4.5")}, 1, "Flat rate at home")
    assert repr(policy.evaluate(ORDER).outputs) == "{'fee': Decimal('34')}"
    policy.evaluate(light).outputs["fee"] = 0
    assert policy.evaluate(light).outputs == {"fee": Decimal("4.5")}


@pytest.mark.parametrize(
    ("ty", "value"),
    [
        ("number", Decimal("0.1234567890123456789012345678")),
        ("number", Decimal(-79228162514264337593543950335)),
        ("integer", -(2**63)),
        ("boolean", True),
        ("string", 'a "b"\n\0 😀'),
        ("date", date(1, 1, 1)),
        ("date", "0000-01-01"),
        ("time", time(9, 30, 0, 250)),
        ("time", time(23, 0, tzinfo=timezone(timedelta(hours=-5)))),
        ("date-time", datetime(1969, 12, 31, 23, 59, 59, 1, timezone(timedelta(minutes=330)))),
        ("date-time", "2027-01-01T00:00:00.123456789Z"),
        ("duration", -timedelta(days=3, seconds=3661, microseconds=10)),
        ("months", "P1Y2M"),
    ],
)
def test_a_value_comes_back_as_it_went_in(tmp_path, ty, value):
    assert repr(echo(tmp_path, ty).evaluate({"x": value}).outputs["y"]) == repr(value)


def test_a_float_is_read_by_its_shortest_digits(tmp_path):
    rng = random.Random(1)
    floats = [0.1 + 0.2, -0.0, 1e22, 1e-28, 2.675, 9007199254740993.0, 9999999999999.99, 999999999.9999999]
    floats += [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 16), rng.randint(0, 8)) for _ in range(20000)]
    # The neighbours of a short one are long.
    floats += [
        struct.unpack("d", struct.pack("q", struct.unpack("q", struct.pack("d", x))[0] + 1))[0]
        for x in floats[8:2000]
        if x
    ]
    policy, expected = echo(tmp_path, "number"), [Decimal(repr(x)) for x in floats]
    assert [policy.evaluate({"x": x}).outputs["y"] for x in floats] == expected
    assert [policy.evaluate({"x": x, "other": object()}).outputs["y"] for x in floats] == expected
    small = [x for x in floats if abs(x) < 1e10]
    assert policy.evaluate_frame(pyarrow.table({"x": small}))["y"].to_pylist() == [Decimal(repr(x)) for x in small]


def test_facts_may_be_the_objects_that_programs_have():
    class Zone(enum.Enum):
        HOME = "home"

    class Model(pydantic.BaseModel):
        weight: int = pydantic.Field(alias="grams")
        zone: Zone

    @dataclass
    class Order:
        grams: object
        zone: object

    policy = spine_dmn.load(SHIPPING)
    for order in [
        Model(grams=42500, zone=Zone.HOME),
        Order(numpy.int32(42500), Zone.HOME),
        Order(numpy.float32(42500), numpy.str_("home")),
        namedtuple("Order", "grams zone")(Decimal("4.25E+4"), "home"),
        OrderedDict(grams=numpy.float64(42500), zone="home"),
    ]:
        assert policy.evaluate({"order": order}).outputs == {"fee": 34}


def test_scalars_of_numpy_and_pandas_keep_their_own_digits(tmp_path):
    assert echo(tmp_path, "number").evaluate({"x": numpy.float32(0.1)}).outputs["y"] == Decimal("0.1")
    precise = pandas.Timedelta(nanoseconds=-1_000_000_001)
    assert echo(tmp_path, "duration").evaluate({"x": precise}).outputs["y"] == "-PT1.000000001S"
    with pytest.raises(spine_dmn.InvalidFacts, match="found null"):
        echo(tmp_path, "date").evaluate({"x": pandas.NaT})


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("grams", "said"),
    [
        ("5", 'expected an integer, found the string "5"'),
        (True, "found true"),
        (None, "found null"),
        (1.5, "expected an integer"),
        (-1, "must be at least"),
        (float("nan"), "expected a finite number, found NaN"),
        (Decimal("-Infinity"), "expected a finite number"),
        (10**40, "does not fit"),
        (10**5000, "digits"),
        ({1, 2}, "found set"),
        (b"5", "found bytes"),
        ("\ud800", "surrogates"),
        ({(1, 2): 3}, "expected a string as a key, found tuple"),
        (holding_itself(), "holds itself"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_a_wrong_value_names_its_path(grams, said):
    with pytest.raises(spine_dmn.InvalidFacts, match=said) as raised:
        spine_dmn.load(SHIPPING).evaluate({"order": {"grams": grams, "zone": "home"}})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.path.replace("/0", "")) == ("invalid-facts", "/order/grams")
    assert str(error).startswith("/order/grams")


def test_a_value_that_repeats_itself_is_refused_at_the_limit():
    vast = "x" * 1000
    for _ in range(40):
        vast = [vast, vast]
    with pytest.raises(spine_dmn.InvalidFacts, match="larger than 64 MiB"):
        spine_dmn.load(SHIPPING).evaluate({"order": vast})


def test_a_misspelt_key_is_not_taken_for_an_absent_fact(tmp_path):
    policy = table(
        tmp_path, "inputs: [{name: coupon, type: string, optional: true}]\noutputs: [y]\nrules: [{then: {y: 1}}]"
    )
    assert policy.evaluate({"note": 1}).outputs == {"y": 1}
    with pytest.raises(spine_dmn.InvalidFacts, match="did you mean `coupon`"):
        policy.evaluate({"cupon": "A"})


def test_loading_proves_the_policy(tmp_path):
    body = "inputs: [{name: x, type: number}]\noutputs: [y]\nrules: [{when: {x: '> 0'}, then: {y: {expression: 1 / (x - 1)}}}]"
    with pytest.raises(spine_dmn.PolicyError, match="nothing covers x <= 0") as raised:
        table(tmp_path, body)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.file, error.line, error.column) == ("gap", str(tmp_path / "t.dmn.yaml"), 5, 1)
    assert error.findings[0].details["example"] == {"x": 0}

    policy = table(tmp_path, body, allow="gap")
    with pytest.raises(spine_dmn.NoMatch, match="x = -1"):
        policy.evaluate({"x": -1})
    with pytest.raises(spine_dmn.Arithmetic):
        policy.evaluate({"x": 1})


def test_what_is_no_policy_is_refused(tmp_path):
    for path, code in [(tmp_path, "unreadable"), (SAMPLE / "motor/rates.lib.yaml", "invalid-value")]:
        with pytest.raises(spine_dmn.PolicyError) as raised:
            spine_dmn.load(path)
        assert raised.value.code == code
    shutil.copytree(SAMPLE / "monthly-points", tmp_path / "broken")
    (tmp_path / "broken/tables/award.dmn.yaml").write_text("rules: [")
    with pytest.raises(spine_dmn.PolicyError, match="invalid YAML"):
        spine_dmn.load(tmp_path / "broken")
    for options, said in [
        ({"allow": "gaps"}, "did you mean `gap`"),
        ({"budget": 0}, "from 1"),
        ({"as_of": "soon"}, "YYYY"),
    ]:
        with pytest.raises(spine_dmn.UsageError, match=said):
            spine_dmn.load(SHIPPING, **options)


def test_an_invariant_that_is_left_to_run_time_is_still_checked(tmp_path):
    cubes = "it.a * it.a * it.a + it.b * it.b * it.b"
    whole = {"type": "integer", "minimum": 1, "maximum": 100000}
    write(
        tmp_path,
        it_json={"type": "object", "required": ["a", "b"], "properties": {"a": whole, "b": whole}},
        t_dmn_yaml=f"id: t\nversion: 1\noutputs: [{{name: y, expression: '{cubes}'}}]",
        workflow_yaml="name: w\nversion: 1\ninput_data: {it: {schema: it.json}}\n"
        "nodes: [{id: t, decision: t.dmn.yaml, inputs: [it]}]\n"
        f"invariants: [{{name: Rare, expect: t.y != {31337**3 + 77773**3}, check: run_time}}]",
    )
    with pytest.raises(spine_dmn.BrokenInvariant) as raised:
        spine_dmn.load(tmp_path).evaluate({"it": {"a": 31337, "b": 77773}})
    assert raised.value.node == "t"


@pytest.mark.parametrize(("sample", "edges"), [("motor", []), ("monthly-points", []), ("tcf-compliance", ["excuse"])])
def test_a_workflow_answers_as_the_command_does(sample, edges):
    case = {"input": case_file(sample, "facts"), "edges": {node: case_file(sample, node) for node in edges}}
    [expected] = eval_rows(SAMPLE / sample, [case], "--cases")
    result = spine_dmn.load(SAMPLE / sample).evaluate(case["input"], edges=case["edges"] or None)
    assert result.status == expected["status"]
    outputs = {node: plain(verdict.outputs) for node, verdict in result.verdicts.items()}
    assert outputs == {node: verdict["outputs"] for node, verdict in expected["verdicts"].items()}


def test_a_recommendation_is_no_verdict_until_a_person_decides():
    policy = spine_dmn.load(SAMPLE / "tcf-compliance")
    facts, edges = case_file("tcf-compliance", "facts"), {"excuse": case_file("tcf-compliance", "excuse")}
    waiting = policy.evaluate(facts, edges=edges)
    assert (waiting.status, waiting.outputs, list(waiting.verdicts)) == ("waiting", {}, ["demerits", "zone", "penalty"])
    assert waiting.waiting.recommendation["finding"] == "no_reasonable_excuse"
    assert [item.matched_rule_index for item in waiting.verdicts["demerits"].items] == [2, 1, 1]

    decided = policy.evaluate(facts, edges=edges, answers={"delegate": case_file("tcf-compliance", "decision")})
    assert decided.outputs["delegate.finding"] == "reasonable_excuse"
    assert decided.verdicts["delegate"].decision["is_override"]
    for options, kind, node, path in [
        ({}, spine_dmn.AgentUnreachable, "excuse", None),
        ({"edges": {"excuse": "I think so"}}, spine_dmn.GateRejected, "excuse", ""),
        ({"edges": {"excuse": {"x": {1}}}}, spine_dmn.InvalidFacts, None, "/edges/excuse/x"),
    ]:
        with pytest.raises(kind) as raised:
            policy.evaluate(facts, **options)
        assert (raised.value.node, raised.value.path) == (node, path)
    with pytest.raises(spine_dmn.InvalidFacts) as raised:
        policy.evaluate({**facts, "statement": 5}, edges=edges)
    assert raised.value.path == "/statement"


def test_an_override_is_held_to_invariants_that_were_proved():
    policy = spine_dmn.load(SAMPLE / "food-benefit")
    facts = {**case_file("food-benefit", "facts"), "pay_stub": None}
    facts["household"]["members"][0]["unearned"] = 90000
    override = {"decided_by": "A", "outputs": {"benefit": 5}, "reason": "Why not"}
    with pytest.raises(spine_dmn.InvalidDecision, match="A denial pays nothing"):
        policy.evaluate(facts, answers={"determination": override})


def test_partial_facts():
    policy = spine_dmn.load(SHIPPING)
    unknown = policy.evaluate_partial({"order": {"zone": "home"}})
    assert (unknown.status, unknown.missing, unknown.outputs) == ("unknown", ["order.grams"], {})
    assert unknown.possible == [{"fee": Decimal("4.5")}, {"fee": {"expression": "weight * 0.80"}}]
    decided = policy.evaluate_partial({"order": {"grams": 50000}})
    assert (decided.status, repr(decided.outputs)) == ("decided", "{'fee': Decimal('40')}")
    facts = {"household": {"state": "AA"}, "pay_stub": None}
    [expected] = eval_rows(SAMPLE / "food-benefit", [facts], "--partial")
    chain = spine_dmn.load(SAMPLE / "food-benefit").evaluate_partial(facts)
    assert (chain.missing, plain(chain.possible)) == (expected["missing"], expected["possible"])


def test_whatif():
    policy = spine_dmn.load(SHIPPING)
    [nearest] = policy.whatif(ORDER, want="fee=< 5", vary="order.grams")
    assert (nearest.changes, nearest.facts["order"]["grams"]) == ({"order.grams": 29999}, 29999)
    assert nearest.verdicts["shipping"].outputs == policy.evaluate(nearest.facts).outputs
    assert list(policy.whatif(ORDER, want=iter(["fee=< 5"]), vary=iter(["order.grams"]))) == [nearest]
    impossible = policy.whatif(ORDER, want=["fee=< 5"], vary=["order.zone"])
    assert (list(impossible), impossible.doubt) == ([], None)
    with pytest.raises(spine_dmn.UsageError, match="there is no output `fees`"):
        policy.whatif(ORDER, want="fees=5", vary="order.grams")

    motor, facts = spine_dmn.load(SAMPLE / "motor"), case_file("motor", "facts")
    declined = motor.whatif(facts, want="underwriting.outcome=decline", vary="quote.annual_mileage")[0]
    assert declined.verdicts["profile"].outputs == motor.evaluate(facts).verdicts["profile"].outputs
    assert isinstance(declined.facts["quote"]["cover_start"], date)


def test_check_gives_what_the_command_does(tmp_path):
    assert spine_dmn.check(ROOT / "tables", SAMPLE / "loan-hardship", ROOT / "tables/schemas/order.json")
    write(
        tmp_path,
        t_dmn_yaml="id: t\nversion: 1\ninputs: [{name: x, type: number}]\noutputs: [y]\nrules: [{when: {x: 1}, then: {y: 1}}]",
    )
    checked = spine_dmn.check(tmp_path)
    expected = spine("check", tmp_path, "--format", "json")
    assert not checked
    assert [(found.code, found.line, found.message) for found in checked.errors] == [
        (found["code"], found["line"], found["message"]) for found in expected
    ]
    assert str(checked).startswith("error[gap]")


def test_diff_and_backtest_give_what_the_commands_do(tmp_path):
    shutil.copytree(ROOT / "tables", tmp_path / "new")
    new = tmp_path / "new/shipping.dmn.yaml"
    new.write_text(new.read_text().replace("fee: 19", "fee: 21"))
    old = spine_dmn.load(SHIPPING)
    assert spine_dmn.diff(old, SHIPPING).is_equivalent
    assert spine_dmn.diff(old, new).changes == spine("diff", SHIPPING, new, "--format", "json")

    rows = [{"order": {"grams": grams, "zone": zone}, "n": 2} for grams in [5, 50000] for zone in ["home", "abroad"]]
    (tmp_path / "rows.csv").write_text("order.grams,order.zone,n\n5,home,2\n5,abroad,2\n50000,home,2\n50000,abroad,2\n")
    flags = ["--by", "order.zone", "--weight", "n", "--format", "json"]
    [expected] = spine("backtest", new, "--against", SHIPPING, "--input", tmp_path / "rows.csv", *flags)
    for given in [tmp_path / "rows.csv", iter(rows), pyarrow.Table.from_pylist(rows), pandas.json_normalize(rows)]:
        result = spine_dmn.backtest(new, against=old, rows=given, by="order.zone", weight="n")
        assert (result.cases, result.changed, result.figures["changed_weight"]) == (4, 1, 2)
        assert [group["changed"] for group in result.figures["groups"]] == [
            group["changed"] for group in expected["groups"]
        ]
    assert spine_dmn.backtest(new, against=old, rows=[*rows, {"order": 5}]).apart == {"bad-row": 1}
    with pytest.raises(spine_dmn.UsageError, match="no past cases"):
        spine_dmn.backtest(new, against=old, rows=[])
    odd = [{"order": {"grams": grams, "zone": "abroad"}, "id": b"1"} for grams in [float("nan"), 1.0]]
    for given in [odd, pyarrow.Table.from_pylist(odd), pandas.DataFrame(odd)]:
        result = spine_dmn.backtest(new, against=old, rows=given)
        assert (result.changed, result.apart) == (1, {"bad-row": 1})
        assert "/order/grams: expected a finite" in result.figures["apart"][0]["listed"][0]["why"]


def test_dated_constants_take_another_date():
    rows = SAMPLE / "food-benefit/case/households.jsonl"
    flags = ["--input", rows, "--as-of", "2023-10-01", "--format", "json"]
    [expected] = spine("backtest", SAMPLE / "food-benefit", *flags)
    result = spine_dmn.backtest(spine_dmn.load(SAMPLE / "food-benefit"), rows=rows, as_of=date(2023, 10, 1))
    assert result.changed == expected["changed"] > 0

    facts = case_file("motor", "facts")
    earlier = pickle.loads(pickle.dumps(spine_dmn.load(SAMPLE / "motor", as_of="2012-01-01")))
    [expected] = eval_rows(SAMPLE / "motor", [facts], "--as-of", "2012-01-01")
    assert earlier.evaluate(facts).outputs["price.ipt"] == expected["verdicts"]["price"]["outputs"]["ipt"]
    with pytest.raises(spine_dmn.UsageError, match="without `as_of`"):
        earlier.start(facts)


def test_a_pickle_needs_no_files_and_holds_no_agent(tmp_path):
    folder = shutil.copytree(SAMPLE / "food-benefit", tmp_path / "policy")
    (folder / "linked.lib.yaml").symlink_to("figures.lib.yaml")
    (folder / "workflow.yaml").write_text((folder / "workflow.yaml").read_text().replace("[figures", "[linked"))
    policy = spine_dmn.load(folder)
    shutil.rmtree(folder)
    assert b"pay-stub-reader" not in pickle.dumps(policy)
    facts = {**case_file("food-benefit", "facts"), "pay_stub": None}
    with ProcessPoolExecutor(1) as pool:
        assert pool.submit(policy.evaluate, facts).result() == policy.evaluate(facts)


def test_a_stored_pickle_opens():
    assert pickle.loads((STORED / "shipping.pickle").read_bytes()).evaluate(ORDER).outputs == {"fee": 34}


def test_a_notebook_shows_the_report_and_no_text_becomes_markup(tmp_path):
    assert "test cases passed" in spine_dmn.load(SHIPPING).report()
    shown = table(tmp_path, "outputs: [y]\nrules: [{then: {y: 1}, annotation: '\"><script>'}]")._repr_html_()
    assert shown.startswith("<iframe sandbox ") and shown.count("<") == 2 and shown.count('"') == 6
    assert "&amp;lt;script&amp;gt;" in shown


def test_other_threads_run_while_it_works(tmp_path):
    numbers = {"type": "array", "items": {"type": "integer"}}
    policy = table(tmp_path, "outputs: [{name: y, expression: 'count(for a in it return it[item < a][1])'}]", numbers)
    facts = {"it": list(range(1000))}
    frame = pyarrow.Table.from_pylist([facts])
    for work in [
        lambda: policy.evaluate(facts),
        lambda: policy.evaluate_frame(frame),
        lambda: spine_dmn.load(SAMPLE / "motor"),
        lambda: spine_dmn.check(SAMPLE / "motor"),
    ]:
        assert turns_taken_during(work) > 5


def turns_taken_during(work):
    """With so long an interval, a thread gets the interpreter only when the other gives it up."""
    turns, is_done, usual = 0, threading.Event(), sys.getswitchinterval()

    def count():
        nonlocal turns
        while not is_done.wait(0.0005):
            turns += 1

    sys.setswitchinterval(1000)
    counter = threading.Thread(target=count)
    counter.start()
    try:
        work()
        return turns
    finally:
        is_done.set()
        counter.join()
        sys.setswitchinterval(usual)


def test_a_panic_is_an_ordinary_exception():
    class Growing:
        def model_dump(self, **_):
            order[len(order)] = 0
            return 1

    order = {"grams": Growing(), "zone": "home"}
    with pytest.raises(spine_dmn.InternalError, match="changed size"):
        spine_dmn.load(SHIPPING).evaluate({"order": order})
