"""Between Python's values and JSON's."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID


def from_json(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def json_lines(text: str) -> list[Any]:
    # `splitlines` would also split at characters that a JSON string may hold.
    return [from_json(line) for line in text.split("\n") if line]


def names(given: str | Iterable[str]) -> list[str]:
    """One name on its own is not a list of its letters."""
    return [given] if isinstance(given, str) else list(given)


def key(value: object) -> str:
    if isinstance(value, (Enum, UUID, date)):
        return key(plain(value))
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(int(value))
    raise TypeError(f"expected a string as a key, found {type(value).__name__}")


def plain(value: object) -> object:
    """A simpler value that stands for one which the native module does not know."""
    if _is_missing(value):
        return None
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (date, time)):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _duration(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, UUID):
        return str(value)
    for number in (int, float, Decimal):
        if isinstance(value, number):
            return number(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray, memoryview)):
        return value._asdict() if hasattr(value, "_asdict") else list(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        # Pydantic's schemas describe this form.
        return value.model_dump(mode="json", by_alias=True)
    return _of_numpy(value)


def _is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def _duration(value: timedelta) -> str:
    size = abs(value)
    nanoseconds = size.microseconds * 1000 + getattr(size, "nanoseconds", 0)
    minutes, seconds = divmod(size.seconds, 60)
    fraction = f".{nanoseconds:09}".rstrip("0.") if nanoseconds else ""
    sign = "-" if value < timedelta(0) else ""
    return f"{sign}P{size.days}DT{minutes // 60}H{minutes % 60}M{seconds}{fraction}S"


def _of_numpy(value: Any) -> object:
    numpy = sys.modules.get("numpy")
    if numpy is not None:
        if isinstance(value, numpy.ndarray):
            return list(value)
        if isinstance(value, numpy.floating):
            # Widening it first would add digits.
            return Decimal(numpy.format_float_scientific(value))
        if isinstance(value, numpy.datetime64):
            return None if numpy.isnat(value) else str(value)
        if isinstance(value, (numpy.bool_, numpy.integer)) and not isinstance(value, numpy.timedelta64):
            return value.item()
    raise TypeError(f"expected a number, a string, a date, a list or a mapping, found {type(value).__name__}")
