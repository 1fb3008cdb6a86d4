"""Files for a test, and the `spine` command to compare answers with."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import spine_dmn

ROOT = Path(__file__).resolve().parents[3]
SAMPLE = ROOT / "sample"
SHIPPING = ROOT / "tables/shipping.dmn.yaml"
LOCAL_SPARK = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
STORED = Path(__file__).with_name("stored")


def program(name):
    path = ROOT / "target/debug" / name
    assert path.is_file(), "run `cargo build --workspace --bins` first"
    return path


def spine(*arguments, stdin=None):
    """Each line that the command prints, as JSON."""
    command = [program("spine"), *map(str, arguments)]
    ran = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    return [exact(line) for line in ran.stdout.split("\n") if line]


def eval_rows(policy, rows, *flags):
    lines = "".join(as_json(row) + "\n" for row in rows)
    return spine("eval", policy, "--input", "-", "--input-format", "jsonl", *flags, stdin=lines)


def exact(text):
    return json.loads(text, parse_float=Decimal)


def as_json(value):
    """Written without the package, so that a fault in its writer cannot hide."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{as_json(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_json, value)) + "]"
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value.isoformat() if isinstance(value, date) else value)


def plain(value):
    """As the command's JSON is read."""
    return exact(as_json(value))


def case_file(sample, name):
    return exact((SAMPLE / sample / "case" / f"{name}.json").read_text())


def write(folder, **files):
    """`t_dmn_yaml` is `t.dmn.yaml`. What is not text is written as JSON."""
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_text(content if isinstance(content, str) else as_json(content))
    return folder


def table(folder, body, schema=None, **options):
    """Loads a table. Its one fact is `it`, if it has a schema."""
    head = "id: t\nversion: 1\n" + ("input_data: {it: {schema: it.json}}\n" if schema else "")
    write(folder, t_dmn_yaml=head + body, it_json=schema or {})
    return spine_dmn.load(folder / "t.dmn.yaml", **options)


def echo(folder, ty, **options):
    """A table that gives its one fact back."""
    body = f"inputs: [{{name: x, type: {ty}}}]\noutputs: [{{name: y, type: {ty}, expression: x}}]\n"
    return table(folder, body + "rules: [{then: {}}]\n", **options)


def run_page(page, folder, replacements=()):
    """Runs a page's blocks of Python as one script, in a folder that has the tables and the samples."""
    script = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    assert "assert" in script
    for old, new in replacements:
        script = script.replace(old, new)
    for name in ["tables", "sample"]:
        shutil.copytree(ROOT / name, folder / name)
    subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env={**os.environ, **LOCAL_SPARK}, check=True, timeout=300
    )
