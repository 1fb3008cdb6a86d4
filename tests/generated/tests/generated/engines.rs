//! The three engines side by side.

use std::path::{Path, PathBuf};

use spine_core::error::Error;
use spine_core::json;
use spine_core::table::{Evaluator, Outcome};
use spine_generated::Engine;
use spine_source::Loader;

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

pub fn written(group: &str) -> PathBuf {
    Path::new(env!("OUT_DIR")).join(group)
}

pub fn facts(folder: &Path, engine: &Engine) -> Vec<String> {
    std::fs::read_to_string(folder.join(format!("{}.jsonl", engine.name))).unwrap().lines().map(str::to_owned).collect()
}

pub struct Engines<'a> {
    compiled: &'a Engine,
    pub evaluator: Evaluator,
}

impl<'a> Engines<'a> {
    pub fn load(folder: &Path, compiled: &'a Engine) -> Self {
        let table = Loader::runnable_table(&folder.join(format!("{}.dmn.yaml", compiled.name))).unwrap();
        Self { compiled, evaluator: Evaluator::new(table) }
    }

    pub fn fixture(name: &str) -> (Engines<'static>, Vec<String>) {
        let engine = spine_generated::FIXTURES.iter().find(|engine| engine.name == name).unwrap();
        (Engines::load(&fixtures(), engine), facts(&fixtures(), engine))
    }

    /// The outputs of the verdict that all three give.
    pub fn outputs(&self, facts: &str) -> String {
        json::parse(&self.agreed(facts).unwrap()).unwrap().root().get("outputs").unwrap().canonical()
    }

    /// The verdict or the error, which must be the same in all three to the letter.
    pub fn agreed(&self, facts: &str) -> Result<String, Error> {
        let table = &self.evaluator.table;
        let read = table.read_facts(facts.as_bytes());
        let as_json = |outcome: Outcome| json::written(|out| table.write_verdict(&outcome, out));
        let scanned = read.clone().and_then(|facts| table.scan(&facts)).map(as_json);
        let indexed = read.and_then(|facts| self.evaluator.evaluate(&facts)).map(as_json);
        assert_eq!(indexed, scanned, "the index of {} on {facts}", table.id);
        let compiled = (self.compiled.run)(facts, || 0).map(|(verdict, _)| verdict);
        assert_eq!(compiled, scanned, "the generated code of {} on {facts}", table.id);
        scanned
    }
}

/// The facts with one value changed or removed, in every way and at every depth.
pub fn variations(facts: &str) -> Vec<String> {
    fn vary(value: &serde_json::Value) -> Vec<serde_json::Value> {
        let mut varied: Vec<_> =
            serde_json::from_str(r#"[null, true, false, 0, -1, 0.5, 15, 1e27, "", "2031-02-28", [], {}]"#).unwrap();
        for (key, inner) in value.as_object().into_iter().flatten() {
            let mut without = value.as_object().unwrap().clone();
            without.remove(key);
            let with = |new| without.clone().into_iter().chain([(key.clone(), new)]).collect();
            varied.extend(vary(inner).into_iter().map(with));
            varied.push(without.into());
        }
        if let Some((first, rest)) = value.as_array().and_then(|items| items.split_first()) {
            varied.extend(vary(first).into_iter().map(|new| [&[new], rest].concat().into()));
        }
        varied
    }
    vary(&serde_json::from_str(facts).unwrap()).iter().map(ToString::to_string).chain([facts.to_owned()]).collect()
}
