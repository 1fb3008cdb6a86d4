//! Writes random tables and the cell cases to `OUT_DIR`, and compiles them and the fixtures.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use spine_compiler::{Build, Compilation};
use spine_random::{Forms, Rng, Size, Table};

const CELLS: &str = "../cases/cells.jsonl";

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    println!("cargo::rerun-if-changed={CELLS}");
    Build::new("fixtures").name("fixtures").compile();
    let random = random as fn(&Path) -> Vec<String>;
    for (name, write) in [("random", random), ("cells", cells), ("loops", loops), ("arithmetic", arithmetic)] {
        let folder = out.join(name);
        _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        let ids = write(&folder);
        Build::new(&folder).name(name).compile();
        fs::write(out.join(format!("{name}_engines.rs")), format!("engines!({name}: {})", ids.join(" "))).unwrap();
        backdate(&folder);
    }
    chains(&out);
    schemas(&out);
}

fn schemas(out: &Path) {
    let folder = out.join("schemas");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    let write = |seed| {
        spine_random::write_schema(&folder, &format!("s{seed}"), seed);
        format!("\"s{seed}\" s{seed}_table S{seed} S{seed}Fields ")
    };
    let names: String = (0..40).map(write).collect();
    Build::new(&folder).name("schemas").compile();
    fs::write(out.join("schemas_sealed.rs"), format!("sealed!({names})")).unwrap();
    backdate(&folder);
}

/// Random workflows, of which the tests run many more loaded. Those with any finding are passed over.
fn chains(out: &Path) {
    let folder = out.join("chains");
    _ = fs::remove_dir_all(&folder);
    let write = |seed: u64| {
        let name = format!("chain{seed}");
        let path = spine_random::write_chain(&mut Rng(seed), Forms::of_seed(seed), &folder.join(&name), &name);
        let compiles = Compilation::of(&path, &[], 1).diagnostics.is_empty();
        if !compiles {
            fs::remove_dir_all(folder.join(&name)).unwrap();
        }
        compiles.then_some(name)
    };
    let from = |first: u64| (first..first + 100).filter_map(write).take(10);
    let names: Vec<String> = from(0).chain(from(Forms::FIRST_SEED)).collect();
    Build::new(&folder).name("chains").compile();
    fs::write(out.join("chains_runners.rs"), format!("runners!({})", names.join(" "))).unwrap();
    names.iter().for_each(|name| backdate(&folder.join(name)));
    backdate(&folder);
}

fn random(folder: &Path) -> Vec<String> {
    let sizes = (0..48).map(|seed| (seed, Size::Small)).chain((100..112).map(|seed| (seed, Size::Large)));
    let write = |(seed, size)| {
        let table = Table::new(seed, size);
        // Where overlaps are proved absent, generated code stops at the first match.
        table.write(folder, if table.is_disjoint { "gap, dead-rule" } else { "gap, dead-rule, overlap" });
        fs::write(folder.join(format!("{}.jsonl", table.id)), table.boundary_facts().join("\n")).unwrap();
        table.id
    };
    let lookups = (300..312).map(|seed| (seed, Size::Lookup));
    sizes.chain([(201, Size::SharedRows)]).chain(lookups).map(write).collect()
}

fn loops(folder: &Path) -> Vec<String> {
    let id = "random_loops";
    spine_random::write_loops(folder, id, 1, 96);
    vec![id.to_owned()]
}

fn arithmetic(folder: &Path) -> Vec<String> {
    let write = |seed| {
        let id = format!("arithmetic{seed}");
        // The first are small enough to be compiled to a `match`.
        spine_random::write_arithmetic(folder, &id, seed, if seed < 12 { 6 } else { 60 });
        id
    };
    (0..16).map(write).collect()
}

/// The table of each case that compiles, named from its line.
fn cells(folder: &Path) -> Vec<String> {
    let text = fs::read_to_string(CELLS).unwrap();
    let write = |(number, line): (u32, &str)| {
        let case: HashMap<&str, &RawValue> = serde_json::from_str(line).unwrap();
        let (id, column, cell) = (format!("line{number}"), &case["column"].get()[1..], case["cell"]);
        let path = folder.join(format!("{id}.dmn.yaml"));
        let yaml = format!(
            "id: {id}\nversion: 1\nhit_policy: FIRST\ninputs: [{{name: c, {column}]\noutputs: [{{name: hit, type: boolean}}]\n\
             rules: [{{when: {{c: {cell}}}, then: {{hit: true}}}}]\ndefault: {{hit: false}}\n"
        );
        fs::write(&path, yaml).unwrap();
        let compiles = spine_source::Loader::runnable_table(&path).is_ok();
        if !compiles {
            fs::remove_file(path).unwrap();
        }
        compiles.then_some(id)
    };
    (1..).zip(text.lines()).filter_map(write).collect()
}

/// `Build` has Cargo watch these files, which would otherwise be newer than every run of this script.
fn backdate(folder: &Path) {
    let past = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([folder.to_owned()]) {
        _ = fs::File::open(path).and_then(|file| file.set_modified(past));
    }
}
