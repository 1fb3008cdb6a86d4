//! Damaged tables, expressions and schemas give diagnostics or valid Rust, and never a panic.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use spine_compiler::Compilation;
use spine_core::json;
use spine_core::table::Evaluator;
use spine_project::Style;
use spine_random::Rng;

use crate::support;

const YAML: &str = "\n|  |- |: |{|}|[|]|,|'|\"|#|&a |*a|!|>|<<: |null|~|é|\u{202E}|\t|\r|-|..|0|1e99|date|total: true\n|optional: true, ";
const FEEL: &str = "(|)|[|]|,|.|..|-|*|/|=|<|!=| in | and | or |not|if | then | else | between |null|\"|`|é|0|1e28|[]|f|f.items|f.absent|f.parent|true|min|date|count";
const SCHEMA: &str = r##"null|true|false|0|-1|0.3|1e28|""|"null"|"integer"|"object"|"array"|"string"|"#"|"#/$defs/Card"|"("|[]|{}|[{}]|[null]|["a", 1]|["kind"]|{"type": "null"}|{"enum": []}|{"const": "card"}"##;

/// The text after one to three small edits.
pub fn mutated(rng: &mut Rng, text: &str, pieces: &[&str]) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.pick(&[1, 1, 2, 3]) {
        let start = rng.below(characters.len() + 1);
        let end = (start + rng.pick(&[0, 0, 1, 1, 3, 12])).min(characters.len());
        characters.splice(start..end, if rng.one_in(4) { "" } else { rng.pick(pieces) }.chars());
    }
    characters.into_iter().collect()
}

/// Takes the table through every stage, and says whether it has errors.
fn survives(table: &Path, damaged: &str, facts: &str) -> bool {
    let stages = || {
        let compilation = support::compile(table.to_owned());
        for style in [Style::Plain, Style::Json] {
            assert_eq!(compilation.render(style).is_empty(), compilation.diagnostics.is_empty());
        }
        assert!(compilation.diagnostics.iter().all(|found| !found.message.is_empty() && !found.help.is_empty()));
        Compilation::of(table, &[], 1);
        for table in compilation.lone_tables().map(|proved| &proved.table).filter(|table| !table.is_skeleton) {
            if let Ok(facts) = table.read_facts(facts.as_bytes()) {
                let scanned = table.scan(&facts);
                assert!(!format!("{scanned:?}").contains("a bug in Spine"), "{scanned:?}");
                assert_eq!(Evaluator::new(table.clone()).evaluate(&facts), scanned);
            }
        }
        compilation.has_errors()
    };
    catch_unwind(stages).unwrap_or_else(|_| panic!("a panic on:\n{damaged}"))
}

fn fixtures() -> tempfile::TempDir {
    let (copy, from) = (tempfile::tempdir().unwrap(), support::root().join("tests/generated/fixtures"));
    fs::create_dir(copy.path().join("schemas")).unwrap();
    for file in [(".dmn.yaml", ""), (".jsonl", ""), (".json", "schemas")]
        .iter()
        .flat_map(|(ending, folder)| support::files(&from.join(folder), ending))
    {
        fs::copy(&file, copy.path().join(file.strip_prefix(&from).unwrap())).unwrap();
    }
    copy
}

fn first_facts(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap().lines().next().unwrap().to_owned()
}

fn assert_both_outcomes(refusals: impl Iterator<Item = bool>) {
    let (refused, accepted): (Vec<bool>, Vec<bool>) = refusals.partition(|&is_refused| is_refused);
    assert!(refused.len() > 10 && accepted.len() > 10, "{} refused, {} accepted", refused.len(), accepted.len());
}

#[test]
fn damaged_tables_never_panic() {
    let (folder, rng, pieces) = (fixtures(), &mut Rng(6), YAML.split('|').collect::<Vec<_>>());
    assert_both_outcomes((0..600).map(|_| {
        let name = rng.pick(&["calculation", "names", "roots", "rt", "total", "no_rules"]);
        let text = mutated(rng, &fs::read_to_string(folder.path().join(format!("{name}.dmn.yaml"))).unwrap(), &pieces);
        let path = folder.path().join("damaged.dmn.yaml");
        fs::write(&path, &text).unwrap();
        survives(&path, &text, &first_facts(folder.path(), name))
    }));
}

#[test]
fn damaged_feel_never_panics() {
    let (folder, rng, pieces) = (fixtures(), &mut Rng(7), FEEL.split('|').collect::<Vec<_>>());
    let (table, facts) =
        (fs::read_to_string(folder.path().join("feel.dmn.yaml")).unwrap(), first_facts(folder.path(), "feel"));
    let expressions = table.lines().filter_map(|line| {
        let (ty, rest) = line.split_once("then: {")?.1.split_once(": {expression: '")?;
        Some((ty.replace("tier", "string"), rest.split_once('\'')?.0))
    });
    let expressions: Vec<_> = expressions.collect();
    assert_both_outcomes((0..750).map(|turn| {
        let (ty, expression) = rng.pick(&expressions);
        let cell = match &*ty {
            "date" => r#"[date("2024-01-01")..2024-02-29), null"#,
            "string" => r#"not("a", >= "m")"#,
            "boolean" => "true, false",
            _ => "< -1.5, (0..7], != 3",
        };
        let (expression, cell) = match turn % 3 {
            0 => (expression.to_owned(), mutated(rng, cell, &pieces)),
            _ => (mutated(rng, expression, &pieces), cell.to_owned()),
        };
        let input_data = if rng.one_in(2) { "input_data: {f: {schema: schemas/sample.json}}" } else { "" };
        let text = format!(
            "id: t\nversion: 1\nhit_policy: FIRST\n{input_data}\ninputs: [{{name: c, type: {ty}, expression: {}}}]\n\
             outputs: [{{name: o, type: {ty}, optional: true}}]\nrules: [{{when: {{c: {}}}, then: {{o: {{expression: c}}}}}}]\n",
            json::quoted(&expression),
            json::quoted(&cell)
        );
        let path = folder.path().join("damaged.dmn.yaml");
        fs::write(&path, &text).unwrap();
        survives(&path, &text, &facts)
    }));
}

#[test]
fn damaged_schemas_never_panic() {
    fn values(json: json::Json<'_>) -> Vec<std::ops::Range<usize>> {
        json.items().chain(json.members().map(|(_, value)| value)).flat_map(values).chain([json.range()]).collect()
    }
    let (folder, rng, pieces) = (fixtures(), &mut Rng(8), SCHEMA.split('|').collect::<Vec<_>>());
    assert_both_outcomes((0..300).map(|_| {
        let (name, schema) = rng.pick(&[
            ("pydantic", "claim"),
            ("zod", "member"),
            ("roots", "event"),
            ("roots", "lines"),
            ("total", "rate"),
        ]);
        let path = folder.path().join(format!("schemas/{schema}.json"));
        let sound = fs::read_to_string(&path).unwrap();
        let (mut text, places) = (sound.clone(), values(json::parse(&sound).unwrap().root()));
        text.replace_range(
            rng.pick(&places),
            if rng.one_in(3) { &sound[rng.pick(&places)] } else { rng.pick(&pieces) },
        );
        fs::write(&path, &text).unwrap();
        let is_refused =
            survives(&folder.path().join(format!("{name}.dmn.yaml")), &text, &first_facts(folder.path(), name));
        fs::write(&path, sound).unwrap();
        is_refused
    }));
}
