"""Frames of each library, to a stream of Arrow's and back."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

from .errors import InvalidFacts, UsageError


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def _is(frame: object, library: str, kind: str) -> bool:
    """A library that has not been imported has made no frame."""
    return library in sys.modules and isinstance(frame, getattr(sys.modules[library], kind))


def stream_of(frame: Any, columns_read: Callable[[list[str]], list[int]] | None = None) -> object:
    """Only the columns that are read are converted, so the others may hold anything."""
    if _is(frame, "pandas", "DataFrame"):
        frame = _from_pandas(frame, columns_read)
    elif _is(frame, "polars", "DataFrame"):
        frame = _from_polars(frame, columns_read)
    if not hasattr(frame, "__arrow_c_stream__"):
        wanted = "a frame of Polars, pandas or PyArrow, or anything with `__arrow_c_stream__`"
        hint = ": call `collect()` first" if _is(frame, "polars", "LazyFrame") else ""
        raise UsageError(f"expected {wanted}, found {type(frame).__name__}{hint}")
    return frame.__arrow_c_stream__()


def _from_polars(frame: Any, columns_read: Callable[[list[str]], list[int]] | None) -> Any:
    polars = sys.modules["polars"]

    def typed(dtype: Any) -> Any:
        """Polars exports its type for nothing but nulls with a buffer that Arrow's Rust library refuses."""
        if isinstance(dtype, polars.Struct):
            return polars.Struct({field.name: typed(field.dtype) for field in dtype.fields})
        if isinstance(dtype, polars.List):
            return polars.List(typed(dtype.inner))
        if isinstance(dtype, polars.Array):
            return polars.Array(typed(dtype.inner), dtype.size)
        return polars.Boolean if dtype == polars.Null else dtype

    columns = frame.get_columns()
    if columns_read is not None:
        columns = [columns[place] for place in columns_read(frame.columns)]
    # With no columns at all, a frame would lose its rows.
    columns = columns or [polars.repeat(None, frame.height, eager=True).alias("")]
    return polars.DataFrame([column.cast(typed(column.dtype)) for column in columns])


def _from_pandas(frame: Any, columns_read: Callable[[list[str]], list[int]] | None) -> Any:
    import pyarrow

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    places = range(len(names)) if columns_read is None else columns_read(names)
    arrays = []
    for place in places:
        try:
            arrays.append(pyarrow.array(frame.iloc[:, place], from_pandas=True))
        except (pyarrow.ArrowException, OverflowError) as why:
            raise InvalidFacts(f"the column `{names[place]}` must hold values of one type: {why}") from None
    if not arrays:
        return pyarrow.table({"": pyarrow.nulls(len(frame))})
    return pyarrow.Table.from_arrays(arrays, [names[place] for place in places])


def like(frame: Any, results: ArrowStream) -> Any:
    """The results as a frame of the same library, where it is one that Spine knows."""
    if _is(frame, "polars", "DataFrame"):
        return sys.modules["polars"].DataFrame(results)
    if _is(frame, "pandas", "DataFrame"):
        # NumPy's types would turn integers beside a null into floats.
        table = sys.modules["pyarrow"].table(results)
        return table.to_pandas(types_mapper=sys.modules["pandas"].ArrowDtype).set_axis(frame.index)
    if any(_is(frame, "pyarrow", kind) for kind in ["Table", "RecordBatch", "RecordBatchReader"]):
        return sys.modules["pyarrow"].table(results)
    return results
