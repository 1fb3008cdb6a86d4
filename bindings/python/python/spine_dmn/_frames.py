"""Frames of each library, to a stream of Arrow's and back."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, Protocol

from . import _native
from .errors import InvalidFacts, UsageError


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def _is(frame: object, library: str, kind: str) -> bool:
    """A library that has not been imported has made no frame."""
    return library in sys.modules and isinstance(frame, getattr(sys.modules[library], kind))


def is_frame(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or _is(value, "polars", "LazyFrame")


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
    # With no columns at all, a frame would lose its rows.
    columns = [_column(names[place], frame.iloc[:, place]) for place in places] or [_column("", frame.assign(x=0)["x"])]
    return pyarrow.table([array for _, array in columns], pyarrow.schema([field for field, _ in columns]))


def _column(name: str, series: Any) -> tuple[Any, Any]:
    """Its field and its array.

    PyArrow would coerce Python's objects to the type of the first, and give every time the first one's offset. So
    unless they are all strings, each is sent as its own JSON, or as why it has none.
    """
    pandas, pyarrow = sys.modules["pandas"], sys.modules["pyarrow"]
    values = series.cat.categories if isinstance(series.dtype, pandas.CategoricalDtype) else series
    if values.dtype != object or pandas.api.types.infer_dtype(values) == "string":
        with contextlib.suppress(pyarrow.ArrowException, TypeError, ValueError):
            array = pyarrow.array(series, from_pandas=True)
            return pyarrow.field(name, array.type), array
    written = pyarrow.struct(dict.fromkeys(["json", "path", "fault"], pyarrow.large_string()))
    cells = [None if is_missing else _written(value) for value, is_missing in zip(series.array, series.isna())]
    return pyarrow.field(name, written, metadata={"spine:written": ""}), pyarrow.array(cells, written)


def _written(value: object) -> tuple[str | None, str | None, str | None]:
    try:
        return _native.to_json(value), None, None
    except InvalidFacts as error:
        return None, error.path, error.faults[0].message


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
