"""Applying a policy to a Spark DataFrame. Each executor needs this package, and none needs the policy's files."""

from collections.abc import Iterable, Iterator

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from ._policy import Policy
from ._values import names
from .errors import CaseError, UsageError

__all__ = ["evaluate"]


def evaluate(
    policy: Policy,
    frame: DataFrame,
    *,
    keep: str | Iterable[str] | None = None,
    cases: bool = False,
    error_column: str | None = None,
    scale: int = 28,
) -> DataFrame:
    """Gives the frame's columns, or those named in `keep`, and then a column for each of the policy's results.

    The other options are those of `Policy.evaluate_frame`. A fact that has no column is refused at once.
    """
    columns = frame.columns
    kept = columns if keep is None else names(keep)
    for name in kept:
        if columns.count(name) != 1:
            raise UsageError(f"the frame must have one column `{name}` to keep, and has {columns.count(name)}")
    read = policy._native.columns_read(columns, cases)
    sent = sorted({*read, *map(columns.index, kept)})

    def decide(batch: pyarrow.RecordBatch) -> pyarrow.Table:
        facts = batch.select([sent.index(place) for place in read]).rename_columns([columns[place] for place in read])
        # Spark gives each core a task of its own.
        return policy.evaluate_frame(facts, cases=cases, error_column=error_column, threads=1, scale=scale)

    # `mapInArrow` takes a dot in a column's name for a struct's, so the columns pass through it by number.
    numbered = frame.toDF(*map(str, range(len(columns)))).select(*map(str, sent))
    # With a `scale`, the results' types depend on nothing but the policy.
    results = from_arrow_schema(decide(pyarrow.record_batch([pyarrow.nulls(0)] * len(sent), numbered.columns)).schema)
    # Spark does not tell names apart by their letter case.
    for name in {name.lower() for name in kept} & {name.lower() for name in results.names}:
        raise UsageError(f"the frame and the results both have a column `{name}`: rename it, or leave it out of `keep`")
    kept_places = [sent.index(columns.index(name)) for name in kept]
    fields = [numbered.schema[place] for place in kept_places] + results.fields
    schema = StructType([StructField(str(place), field.dataType) for place, field in enumerate(fields)])

    def decide_all(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            try:
                decided = decide(batch)
            except CaseError as error:
                # A place in one batch of one partition would only mislead.
                error.row = None
                raise
            joined = [batch.column(place) for place in kept_places] + decided.columns
            yield from pyarrow.table(joined, names=schema.names).to_batches()

    return numbered.mapInArrow(decide_all, schema).toDF(*kept, *results.names)
