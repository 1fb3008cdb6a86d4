#!/usr/bin/env python3
"""Measure what a table adds to a service's debug build, through the macro. Needs Linux and binutils.

Usage: rebuild.py WORK_DIR [NAME ...]

Each workload's table, or the motor sample's table of vehicles, is edited before each build.
The best of three is set against an empty crate.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = f"""[workspace]
[package]
name = "service"
edition = "2024"
[dependencies]
spine-dmn-runtime.path = '{ROOT / "spine-runtime"}'
"""
SERVICE = """mod policy {
    spine_runtime::include_tables!("PATH");
}
fn main() {
    let facts = std::env::args().nth(1).unwrap();
    println!("{:?}", policy::NAME::evaluate(&spine_runtime::from_json(facts).unwrap()));
}
"""


def build(work: Path) -> tuple[float, int]:
    """Seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    cargo = subprocess.Popen(["cargo", "build", "--quiet"], cwd=work)
    _, status, usage = os.wait4(cargo.pid, 0)
    if status != 0:
        sys.exit("the build failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 // 10**6


def static_bytes(work: Path) -> int:
    program = Path(os.environ.get("CARGO_TARGET_DIR", work / "target")) / "debug/service"
    sections = [line.split() for line in subprocess.check_output(["size", "-A", program], text=True).splitlines()]
    return sum(int(section[1]) for section in sections if section and section[0].startswith((".rodata", ".data")))


def rebuild(work: Path, source: str, edited: Path, text: str) -> tuple[float, int, int]:
    """Replaces the first `: 1}` in a file with other numbers, and builds after each."""
    (work / "src/main.rs").write_text(source)
    builds = []
    for number in range(2, 5):
        edited.write_text(text.replace(": 1}", f": {number}}}", 1))
        builds.append(build(work))
    return min(seconds for seconds, _ in builds), max(memory for _, memory in builds), static_bytes(work)


def main(work: Path, names: list[str]) -> None:
    (work / "src").mkdir(parents=True, exist_ok=True)
    (work / "Cargo.toml").write_text(MANIFEST)
    shutil.copy(ROOT / "Cargo.lock", work)
    tables = [name for name in names if name != "motor"]
    if tables:
        subprocess.run([sys.executable, ROOT / "benches/workloads.py", work, *tables], check=True)
    shutil.rmtree(work / "motor", ignore_errors=True)
    shutil.copytree(ROOT / "sample/motor", work / "motor", copy_function=shutil.copyfile)
    empty = "fn main() {} // {rule: 1}"
    (work / "src/main.rs").write_text(empty)
    build(work)
    empty_seconds, _, empty_bytes = rebuild(work, empty, work / "src/main.rs", empty)
    print(f"an empty crate: {empty_seconds:.2f} s")
    for name in names:
        path = name if name == "motor" else f"{name}.dmn.yaml"
        table = work / ("motor/tables/vehicle_groups.dmn.yaml" if name == "motor" else path)
        source = SERVICE.replace("PATH", path).replace("NAME", name)
        seconds, memory, static = rebuild(work, source, table, table.read_text())
        print(f"{name}: +{seconds - empty_seconds:.2f} s, {memory} MB, +{(static - empty_bytes) / 1e6:.1f} MB static")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ["motor", "medium", "large", "partition", "huge", "distinct"])
