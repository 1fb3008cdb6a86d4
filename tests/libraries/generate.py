"""Has Pydantic and zod write a schema for each of their types, and judge sample values.

    pip install pydantic email-validator && npm install zod
    NODE_PATH=node_modules python generate.py

It writes the .jsonl files beside itself, which the Rust tests hold Spine to. Each type is the field `v` of an object.
A table can read the number `n` beside it, and so validate `v` without reading it.
"""

import importlib
import json
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent

# Values are JSON, with two spaces between them. Each list has some on both sides of its types.
NUMBERS = '0  1  -1  6  1.5  200  1e20  "a"  null'
DURATIONS = (
    '"P1D"  "PT0S"  "P1Y35DT5.000007S"  "-PT23H59M55S"  "P1M"  "P2W"  "PT0,5S"  "P2739726Y9DT23H59M59.999999S"'
    '  "P"  "PT"  "1 fortnight"  "P1H"  null'
)
DATE_TIMES = '"2027-03-31T09:30:00Z"  "2027-03-31T09:30:00.5+02:00"  "2027-02-30T09:30:00Z"  "soon"'
LOCAL_DATE_TIMES = f'"2027-03-31T09:30:00"  "2027-03-31T09:30"  {DATE_TIMES}'
TIMES = '"09:30:00"  "09:30"  "09:30:00.25"  "25:00:00"  "9h"'
ADDRESSES = (
    '"192.0.2.1"  "192.0.2.0/24"  "192.0.2.1/24"  "192.0.2.0/255.255.255.0"  "192.0.2.0/33"  "192.0.2.01"'
    '  "2001:db8::1"  "2001:db8::/32"  "2001:db8::1/32"  "2001:db8::/129"  "host"'
)
UUIDS = "  ".join(f'"123e4567-e89b-{version}2d3-a456-426614174000"' for version in "1345678") + '  "123e4567"'
TUPLES = '[]  [1]  [1,2]  [1,2.5]  [1,"a"]  ["a",1]  ["a",1,2]  ["a","b"]  [1,2,3]  {}'
MAPS = '{}  {"a":1}  {"a":1,"b":2}  {"a":"x"}  {"c":1}  {"1":1}  {"3":1}  {"a":1,"b":2,"c":3}  []'
MIXED = '1  1.5  -1  "n/a"  ""  true  null  []'
TEXTS = '""  "a"  "ab"  "acb"  "AB"  "ba"  1'
URLS = '"https://example.com/a?b=c"  "example"  ""'
EMAILS = '"name@example.com"  "Name <name@example.com>"  "name@"  "Name <name>"'
CODES = (
    '"V1StGXR8_Z5jdHi6B-myT"  "cjld2cjxh0000qzrmn831i7rn"  "01ARZ3NDEKTSV4RRFFQ69G5FAV"  "9m4e2mr0ui3e8a215n4g"'
    '  "0ujtsYcgvSTl8PAuAdqWYSMnLOv"  "00:1A:2B:3C:4D:5E"  "+14155550100"  "EUR"  "😀"  "a b"'
    '  "d41d8cd98f00b204e9800998ecf8427e"  "47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU"'
)

# Where the names in these types come from.
MODULES = ["typing", "datetime", "decimal", "enum", "fractions", "ipaddress", "pathlib", "uuid", "zoneinfo", "pydantic"]
PYDANTIC = [
    (NUMBERS, "PositiveFloat; NonPositiveFloat; int | float; Annotated[int | float, Field(ge=0)]"),
    (NUMBERS, "Annotated[float, Field(gt=1e-300, le=1e300)]; Annotated[float, Field(lt=-5e-324)]"),
    (NUMBERS, "Annotated[float, Field(ge=1e300)]; Annotated[float, AfterValidator(float), Field(gt=0)]"),
    ('0  6  -1  1.5  "a"', "Annotated[int, Field(le=2**200, multiple_of=3)]; PositiveInt"),
    ('0  6  -1  1.5  "a"', "Annotated[int, AfterValidator(int), Field(multiple_of=3)]"),
    ('1.5  "1.5"  "-1"  "n/a"  null', "Decimal; Annotated[Decimal, Field(ge=0)]; Decimal | None"),
    (MIXED, "StrictFloat | str; StrictFloat | str | None; StrictInt | str; Literal[0, 'n/a', None]; JsonValue; Any"),
    (TEXTS, "Literal['a'] | constr(min_length=3); constr(pattern='^a', max_length=2); Path; SecretStr; bytes"),
    (DURATIONS, "timedelta; timedelta | None"),
    (DATE_TIMES, "datetime"),
    (LOCAL_DATE_TIMES.replace("Z", "").replace("+02:00", ""), "NaiveDatetime"),
    (LOCAL_DATE_TIMES, "AwareDatetime; Annotated[NaiveDatetime, Field(json_schema_extra={'format': 'date-time-local'})]"),
    (TIMES, "Annotated[time, Field(json_schema_extra={'format': 'time-local'})]"),
    ('"2027-03-31"  "2027-02-30"  "2027-03-31T09:30:00Z"', "date; date | AwareDatetime"),
    (ADDRESSES, "IPv4Address; IPv6Address; IPv4Network; IPv6Network; IPv4Interface; IPv6Interface"),
    (ADDRESSES, "IPvAnyAddress; IPvAnyNetwork; IPvAnyInterface"),
    (UUIDS, "UUID; UUID1; UUID3; UUID4; UUID5; UUID6; UUID7; UUID8"),
    (URLS, "AnyUrl; HttpUrl"),
    ('"postgres://u:p@a.example:5432,b.example:5433/db"  "postgres://a.example:port/db"  "db"', "PostgresDsn"),
    (EMAILS, "NameEmail"),
    ('"name@example.com"  "name@"', "EmailStr"),
    ('"YQ=="  "YWJj"  ""  "Y"  "YWJjZ"', "Base64Bytes; Base64UrlStr"),
    ('"3/4"  "-3/4"  "0.5"  2  "3/"  "half"', "Fraction"),
    ('"^a+$"  "(?P<n>a)(?=b)"  "("  "[a"', "Pattern"),
    ('"Europe/Paris"  "Etc/GMT+1"  "../Paris"  "12"', "ZoneInfo"),
    (TUPLES, "tuple[int, int]; tuple[int, float]; tuple[int, str]; tuple[int, ...]; tuple[()]; set[int]"),
    (TUPLES, "NamedTuple('Point', [('x', int), ('y', int)]); conlist(int, min_length=1, max_length=2)"),
    (MAPS, "dict[str, int]; dict[Literal['a', 'b'], int]; dict[constr(max_length=0), int]; Counter[str]"),
    (MAPS, "dict[Enum('Key', {'a': 'a', 'b': 'b'}), int]; dict[IntEnum('Level', 'one two'), int]"),
    (MAPS, "Annotated[dict[str, int], Field(min_length=1, max_length=2)]"),
    ('{"a":1}  {"a":"x"}  {"abc":1}', "dict[constr(pattern='^a', max_length=2), int]"),
    ('{"2027-03-31":1}  {"a":1}', "dict[date, int]; dict[UUID, int]"),
]

ZOD = [
    (NUMBERS, "float32(); float64(); int(); int32(); uint32(); number().gt(5e-324); number().multipleOf(2).multipleOf(3)"),
    (NUMBERS, "intersection(z.number().min(1), z.number().max(6)); union([z.int(), z.number().min(1)])"),
    (MIXED, "union([z.number(), z.string()]); xor([z.number(), z.string()]); literal(['n/a', 1]); never(); unknown()"),
    (MIXED, "union([z.number().min(0), z.string().min(1)]); union([z.number(), z.string().regex(/^n.a$/)])"),
    (TEXTS, "string().startsWith('a').endsWith('b').regex(/c/); string().lowercase(); string().uppercase()"),
    (TEXTS, "string().startsWith('a'); string().endsWith('b'); string().includes('c'); templateLiteral(['a', z.string()])"),
    (DURATIONS, "iso.duration()"),
    (LOCAL_DATE_TIMES, "iso.datetime(); iso.datetime({offset: true}); iso.datetime({local: true})"),
    (LOCAL_DATE_TIMES, "iso.datetime({local: true, offset: true}); iso.datetime({local: true, precision: -1})"),
    (LOCAL_DATE_TIMES, "iso.datetime({local: true}).startsWith('2027'); iso.datetime({local: true, precision: 0})"),
    (TIMES + '  "09:30:00Z"', "iso.time(); iso.time({precision: 0}); iso.time({precision: -1}); iso.time({precision: 2})"),
    ('"2027-03-31"  "2027-02-30"', "iso.date()"),
    (ADDRESSES, "ipv4(); ipv6(); cidrv4(); cidrv6()"),
    (UUIDS, "guid(); uuid(); uuidv4(); uuidv6(); uuidv7()"),
    (URLS, "url(); httpUrl()"),
    (EMAILS, "email(); email().endsWith('.com')"),
    ('"example.com"  "example.com."  "a"  "-a.com"  "a_b.com"  ""', "hostname()"),
    ('"YQ=="  "YQ"  "a-_b"  "a+/b"  ""  "Y"', "base64(); base64url()"),
    (CODES, "nanoid(); cuid(); cuid2(); ulid(); xid(); ksuid(); mac(); e164(); currencyCode(); emoji(); hex()"),
    (CODES, "hash('md5'); hash('sha256', {enc: 'base64url'})"),
    ('"eyJhbGciOiJIUzI1NiJ9.e30.c2ln"  "e30.e30.c2ln"  "eyJhbGciOiJIUzI1NiJ9.e30"  "a.b.c"', "jwt()"),
    ('"4242424242424242"  "5555 5555 5555 4444"  "4242424242424241"  "42"', "creditCard()"),
    ('"GB82WEST12345698765432"  "GB83WEST12345698765432"  "GB82"', "iban()"),
    (TUPLES, "tuple([z.int(), z.int()]); tuple([z.int(), z.number()]); tuple([z.int(), z.string()]); tuple([])"),
    (TUPLES, "tuple([z.string()], z.int()); tuple([z.int().max(1)], z.int().min(2)); tuple([z.int(), z.int().optional()])"),
    (MAPS, "record(z.string(), z.int()); record(z.enum(['a', 'b']), z.int()); partialRecord(z.enum(['a', 'b']), z.int())"),
    (MAPS, "looseRecord(z.string().regex(/^a/), z.int()); record(z.int(), z.int()); record(z.literal([1]), z.int())"),
    (MAPS, "object({a: z.int()}).catchall(z.int().max(2)); looseObject({a: z.never().optional()})"),
    (MAPS, "intersection(z.looseObject({a: z.int()}), z.record(z.string(), z.int().max(2)))"),
]

ZOD_SCRIPT = """
const {z} = require('zod');
const judge = ([source, values]) => {
  const type = z.object({n: z.number(), v: eval(source)});
  const schemas = [{io: 'input'}, {io: 'output'}, {target: 'draft-7'}].map(mode => z.toJSONSchema(type, mode));
  return [schemas, values.map(v => type.safeParse({n: 1, v}).success)];
};
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(judge)));
"""


def each(types: list[tuple[str, str]]) -> list[tuple[str, list[Any]]]:
    return [
        (source, [json.loads(value) for value in values.split("  ")])
        for values, sources in types
        for source in sources.split("; ")
    ]


def case(source: str, mode: str, schema: Any, judged: list[tuple[Any, bool]]) -> dict[str, Any]:
    return {
        "type": source,
        "mode": mode,
        "schema": schema,
        "accepted": [value for value, is_valid in judged if is_valid],
        "refused": [value for value, is_valid in judged if not is_valid],
    }


def pydantic_cases() -> list[dict[str, Any]]:
    pydantic = importlib.import_module("pydantic")
    words = set(re.findall(r"\w+", " ".join(sources for _, sources in PYDANTIC)))
    names: dict[str, Any] = {}
    for module in map(importlib.import_module, MODULES):
        names |= {name: getattr(module, name) for name in getattr(module, "__all__", dir(module)) if name in words}
    cases = []
    for source, values in each(PYDANTIC):
        model = pydantic.create_model("Model", n=(float, ...), v=(eval(source, names), ...))
        judged, written = [], []
        for value in values:
            try:
                instance = model.model_validate_json(json.dumps({"n": 1, "v": value}))
            except pydantic.ValidationError:
                judged.append((value, False))
            else:
                judged.append((value, True))
                written.append((json.loads(instance.model_dump_json())["v"], True))
        cases.append(case(source, "validation", model.model_json_schema(), judged))
        cases.append(case(source, "serialization", model.model_json_schema(mode="serialization"), written))
    return cases


def pydantic_durations() -> list[dict[str, Any]]:
    """Each text that Pydantic takes, with the same length in seconds alone."""
    adapter = importlib.import_module("pydantic").TypeAdapter(timedelta)
    texts = ["P1Y35DT5.000007S", "-PT23H59M55S", "P1M", "P1Y2M3W4D", "PT0,5S", "P1.5D", "+PT1.5H", "-P10Y"]
    lengths = [adapter.validate_python(text) for text in texts]
    return [
        {"text": text, "seconds": f"{'-' if length.days < 0 else ''}PT{abs(length).total_seconds():.6f}S"}
        for text, length in zip(texts, lengths, strict=True)
    ]


def zod_cases() -> list[dict[str, Any]]:
    types = [(f"z.{source}", values) for source, values in each(ZOD)]
    node = subprocess.run(["node", "-e", ZOD_SCRIPT], input=json.dumps(types), stdout=subprocess.PIPE, text=True, check=True)
    cases = []
    for (source, values), (schemas, verdicts) in zip(types, json.loads(node.stdout), strict=True):
        seen = []
        for mode, schema in zip(["input", "output", "draft-7"], schemas, strict=True):
            if schema["properties"] not in seen:
                seen.append(schema["properties"])
                cases.append(case(source, mode, schema, list(zip(values, verdicts, strict=True))))
    return cases


def manual_schemas() -> list[dict[str, Any]]:
    """What the manual's two programs print."""
    page = (HERE.parents[1] / "docs/schemas.md").read_text(encoding="utf-8")
    python, script = (page.split(f"```{language}\n")[1].split("```")[0] for language in ["python", "js"])
    script = script.replace('import { z } from "zod"', 'const { z } = require("zod")')
    return [json.loads(subprocess.check_output(command)) for command in [[sys.executable, "-c", python], ["node", "-e", script]]]


def write(name: str, lines: list[dict[str, Any]]) -> None:
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    (HERE / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write("pydantic.jsonl", pydantic_cases())
    write("durations.jsonl", pydantic_durations())
    write("zod.jsonl", zod_cases())
    write("manual.jsonl", manual_schemas())
