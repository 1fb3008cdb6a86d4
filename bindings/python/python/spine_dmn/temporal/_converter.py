"""JSON payloads whose numbers keep every digit."""

from dataclasses import replace
from typing import Any

from temporalio.api.common.v1 import Payload
from temporalio.common import RawValue
from temporalio.converter import (
    CompositePayloadConverter,
    DataConverter,
    DefaultPayloadConverter,
    JSONPlainPayloadConverter,
    value_to_type,
)
from temporalio.exceptions import ApplicationError

from .. import _native
from .._values import from_json

_JSON = b"json/plain"


def _payload(text: str) -> Payload:
    return Payload(metadata={"encoding": _JSON}, data=text.encode())


def raw(text: str) -> RawValue:
    return RawValue(_payload(text))


def text_of(value: RawValue, code: str) -> str:
    """`code` is that of the failure if it is not JSON text."""
    if value.payload.metadata.get("encoding") == _JSON:
        try:
            return value.payload.data.decode()
        except UnicodeDecodeError:
            pass
    raise ApplicationError("expected a JSON object, in UTF-8", type=code, non_retryable=True)


class _ExactJson(JSONPlainPayloadConverter):
    def to_payload(self, value: Any) -> Payload:
        return _payload(_native.to_json(value))

    def from_payload(self, payload: Payload, type_hint: type | None = None) -> Any:
        value = from_json(payload.data)
        return value_to_type(type_hint, value) if type_hint else value


class _ExactPayloads(CompositePayloadConverter):
    def __init__(self) -> None:
        usual = DefaultPayloadConverter.default_encoding_payload_converters
        super().__init__(*(_ExactJson() if isinstance(one, JSONPlainPayloadConverter) else one for one in usual))


data_converter = replace(DataConverter.default, payload_converter_class=_ExactPayloads)
"""For a client: it sends `Decimal`s and dates, and reads a number with a fraction as a `Decimal`."""
