"""A real local Spark."""

import os
import shutil
import subprocess
import sys
from decimal import Decimal

import pyarrow
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

import spine_dmn
import spine_dmn.spark
from support import LOCAL_SPARK, SAMPLE, SHIPPING, exact, table


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ.update(LOCAL_SPARK)
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    builder.config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
    session = builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", "300").getOrCreate()
    yield session
    session.stop()


def test_a_workflow_decides_each_row_where_its_files_are_gone(spark, tmp_path):
    folder = shutil.copytree(SAMPLE / "motor", tmp_path / "motor")
    lines = subprocess.check_output([sys.executable, "-B", "quotes.py", "2000"], cwd=folder, text=True)
    rows = [{"id": place, **exact(line)} for place, line in enumerate(lines.splitlines())]
    rows[1234]["vehicle"]["value"] = -1
    policy = spine_dmn.load(folder)
    shutil.rmtree(folder)

    frame = spark.createDataFrame(pyarrow.Table.from_pylist(rows)).repartition(3)
    result = spine_dmn.spark.evaluate(policy, frame, keep="id", error_column="error")
    types = dict(result.dtypes)
    assert (result.columns[0], types["price.total"], types["price.rated_drivers"]) == (
        "id",
        "decimal(38,2)",
        "array<string>",
    )
    found = sorted(result.collect())
    assert found.pop(1234)["error"].startswith("invalid-facts: /vehicle/value")
    del rows[1234]
    assert len(found) == len(rows)
    for row, facts in zip(found, rows):
        expected = policy.evaluate(facts)
        assert (row["id"], row["status"]) == (facts["id"], expected.status)
        assert {name: row[name] for name in expected.outputs} == expected.outputs


def test_columns_are_kept_and_may_have_dots(spark):
    frame = spark.createDataFrame([(b"x", 1, "home"), (b"y", 42500, "abroad")], ["raw", "order.grams", "order.zone"])
    result = spine_dmn.spark.evaluate(spine_dmn.load(SHIPPING), frame)
    assert result.columns == ["raw", "order.grams", "order.zone", "fee"]
    assert [tuple(row) for row in result.collect()] == [(b"x", 1, "home", Decimal("4.5")), (b"y", 42500, "abroad", 34)]
    assert spine_dmn.spark.evaluate(spine_dmn.load(SHIPPING), frame.limit(0), keep=[]).collect() == []


def test_a_timestamp_is_read_as_spark_shows_it(spark, tmp_path):
    body = "inputs: [{name: at, type: date-time}]\noutputs: [y]\nrules: [{then: {y: {expression: string(at)}}}]"
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    for ty, expected in [("timestamp", "2027-01-01T23:30:00-05:00"), ("timestamp_ntz", "2027-01-01T23:30:00")]:
        frame = spark.sql(f"select {ty} '2027-01-01 23:30:00' as at, array(named_struct('t', now())) as other")
        result = spine_dmn.spark.evaluate(table(tmp_path, body), frame)
        assert tuple(result.selectExpr("y", "string(at)").first()) == (expected, "2027-01-01 23:30:00")


def test_a_bad_row_fails_the_job_and_a_bad_frame_is_refused_before_it(spark):
    policy = spine_dmn.load(SHIPPING)
    frame = spark.createDataFrame([(-1, "home", 0)], ["order.grams", "order.zone", "Fee"])
    with pytest.raises(PythonException, match="InvalidFacts: /order/grams: must be at least"):
        spine_dmn.spark.evaluate(policy, frame, keep=[]).collect()
    with pytest.raises(spine_dmn.UsageError, match="both have a column `fee`"):
        spine_dmn.spark.evaluate(policy, frame)
    with pytest.raises(spine_dmn.InvalidFacts, match="`order.zone` is required"):
        spine_dmn.spark.evaluate(policy, frame.drop("order.zone"))
