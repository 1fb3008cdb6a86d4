#!/usr/bin/env python3
"""Install the last commit as a user would: by git, and from the output of `cargo package`.

Usage: install.py WORK_DIR

Each way, with no C compiler, a new crate compiles a table by the macro and by build.rs, and the
installed command evaluates it. Then the tutorial's service is built by its own commands, and the README's Python
runs in new virtual environments, from a wheel and by git. WORK_DIR must be outside the checkout.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_CRATES = 60
FACTS = '{"order": {"grams": 42500, "zone": "home"}}'
SERVICE = """mod by_macro {
    spine_runtime::include_tables!("tables/shipping.dmn.yaml");
}
mod by_script {
    spine_runtime::include_tables!();
}
use spine_runtime::{from_json, to_json};
fn main() {
    let facts = std::fs::read("facts.json").unwrap();
    println!("{}", to_json(&by_macro::shipping::evaluate(&from_json(&facts).unwrap()).unwrap()));
    println!("{}", to_json(&by_script::shipping::evaluate(&from_json(&facts).unwrap()).unwrap()));
}
"""


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def try_out(folder: Path, dependency: str, patch: list[str], install: list[str]) -> None:
    (folder / "src").mkdir(parents=True)
    shutil.copytree(ROOT / "tables", folder / "tables")
    (folder / "facts.json").write_text(FACTS)
    (folder / "src/main.rs").write_text(SERVICE)
    (folder / "build.rs").write_text('fn main() { spine_compiler::Build::new("tables").compile() }')
    (folder / "Cargo.toml").write_text(
        f"[package]\nname = 'service'\nedition = '2024'\n[dependencies]\nspine-dmn-runtime = {dependency}\n"
        f"[build-dependencies]\nspine-dmn-compiler = {dependency}\n"
    )
    verdicts = run(folder, "cargo", "run", "--quiet", *patch).splitlines()
    tree = run(folder, "cargo", "tree", "--quiet", "--prefix=none", *patch)
    crates = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    run(folder, "cargo", "install", "--quiet", "--debug", "--root", folder, *install, *patch)
    verdicts.append(run(folder, folder / "bin/spine", "eval", "tables/shipping.dmn.yaml", "--input", "facts.json"))
    if [json.loads(verdict)["outputs"] for verdict in verdicts] != [{"fee": 34}] * 3 or len(crates) > MOST_CRATES:
        sys.exit(f"{folder.name}: {len(crates)} crates gave {verdicts}")
    print(f"{folder.name}: three verdicts agree, and the service builds {len(crates)} crates")


def build_tutorial(folder: Path, url: str) -> None:
    """The tests of the examples run this service. Only here is it set up as the page says."""
    page = (ROOT / "docs/tutorial.md").read_text()
    commands, source = (page.split(f"```{language}\n")[1].split("```")[0] for language in ("sh", "rust"))
    shutil.copytree(ROOT / "examples/tutorial/discount", folder / "discount")
    for command in commands.splitlines():
        run(folder, *(url if word == "URL" else word for word in command.split()), "--quiet")
    (folder / "src/main.rs").write_text(source)
    run(folder, "cargo", "build", "--quiet")
    print("tutorial: its service builds")


def try_python(folder: Path, requirement: str | Path) -> None:
    shutil.copytree(ROOT / "tables", folder / "tables")
    run(folder, sys.executable, "-m", "venv", "environment")
    python = folder / "environment/bin/python"
    run(folder, python, "-m", "pip", "install", "--quiet", requirement)
    run(folder, python, "-c", (ROOT / "README.md").read_text().split("```python\n")[1].split("```")[0])
    print(f"{folder.name}: the README's Python runs")


def unpacked(work: Path) -> dict[str, Path]:
    """The folder of each package that can be published, from its archive."""
    clone = work / "clone"
    run(work, "git", "clone", "--quiet", ROOT, clone)
    packages = json.loads(run(clone, "cargo", "metadata", "--no-deps", "--format-version=1"))["packages"]
    stems = {each["name"]: f"{each['name']}-{each['version']}" for each in packages if each["publish"] is None}
    chosen = [f"--package={name}" for name in stems]
    run(clone, "cargo", "package", "--quiet", "--no-verify", "--exclude-lockfile", "--target-dir", work, *chosen)
    for stem in stems.values():
        with tarfile.open(work / f"package/{stem}.crate") as archive:
            archive.extractall(work / "unpacked", filter="data")
    return {name: work / "unpacked" / stem for name, stem in stems.items()}


def main(work: Path) -> None:
    work.mkdir(parents=True)
    os.environ.setdefault("CARGO_TARGET_DIR", str(work / "target"))
    os.environ["CC"] = "false"
    packages = unpacked(work)
    url = (work / "clone").as_uri()
    try_out(work / "by-git", f"{{git = '{url}'}}", [], ["--locked", "--git", url, "spine-dmn-cli"])
    build_tutorial(work / "tutorial", url)
    patch = [f"--config=patch.crates-io.{name}.path='{folder}'" for name, folder in packages.items()]
    try_out(work / "packaged", "'*'", patch, ["--path", str(packages["spine-dmn-cli"])])
    run(work, sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", "wheels", "clone/bindings/python")
    try_python(work / "python-wheel", next((work / "wheels").glob("*.whl")))
    try_python(work / "python-by-git", f"git+{url}#subdirectory=bindings/python")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
