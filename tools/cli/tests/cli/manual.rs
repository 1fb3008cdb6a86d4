//! The examples in the README and the manual.

use std::fs;
use std::path::Path;

use crate::support::Folder;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap().replace("\r\n", "\n")
}

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(page);
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}

pub fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    fs::read_dir(from).unwrap().map(Result::unwrap).for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

fn with_tables() -> Folder {
    let folder = Folder::new();
    copy(&Path::new(ROOT).join("tables"), &folder.path("tables"));
    folder
}

#[test]
fn the_readme_shows_the_table_and_the_code_of_the_quickstart() {
    assert_eq!(blocks("README.md", "yaml")[0], read("tables/shipping.dmn.yaml"));
    let example = read("examples/quickstart/main.rs").replace("../../tables", "tables");
    for line in blocks("README.md", "rust")[0].lines() {
        assert!(example.contains(line), "{line}");
    }
}

#[test]
fn the_readme_shows_a_real_gap() {
    let table = read("tables/shipping.dmn.yaml");
    let second_rule = table.split_inclusive('\n').filter(|line| line.contains("when:")).nth(1).unwrap();
    let run = with_tables().with("tables/shipping.dmn.yaml", table.replace(second_rule, "")).run("check tables");
    run.assert_fails(2, &blocks("README.md", "text")[0]);
}

#[test]
fn the_readme_shows_a_real_run_and_its_replay() {
    let script = blocks("README.md", "sh").into_iter().find(|block| block.starts_with("cd ")).unwrap();
    let [enter, run, replay] = script.lines().collect::<Vec<_>>()[..] else { panic!("{script}") };
    let folder = Folder::new();
    copy(&Path::new(ROOT).join(&enter["cd ".len()..]), &folder.path(""));
    for command in [run, replay] {
        let ran = folder.run(&command["spine ".len()..]);
        assert_eq!((ran.exit, &ran.stdout), (0, &blocks("README.md", "text")[1]), "{}", ran.stderr);
    }
}

#[test]
fn the_manual_shows_a_real_verdict() {
    for page in ["docs/cli.md", "docs/report.md"] {
        let session = &blocks(page, "console")[0];
        let (facts, rest) = session.strip_prefix("$ echo '").unwrap().split_once("' | spine ").unwrap();
        let (command, verdict) = rest.split_once('\n').unwrap();
        assert_eq!(with_tables().pipe(command, facts).stdout, verdict);
    }
}

#[test]
fn the_table_in_the_manual_has_no_findings() {
    assert_eq!(Folder::new().table(&blocks("docs/formats.md", "yaml")[0]).findings(), [""; 0]);
}

#[test]
fn each_expression_in_the_manual_has_its_result() {
    let page = read("docs/feel.md") + "\n" + &read("docs/times.md");
    let tables = page.split("| Expression | Result |\n|---|---|\n").skip(1);
    let rows: Vec<&str> = tables.flat_map(|rest| rest.lines().take_while(|line| !line.is_empty())).collect();
    assert!(rows.len() > 20);
    for row in rows {
        let [_, expression, _, result, _] = row.split('`').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let table =
            format!("id: t\nversion: 1\noutputs: [{{name: x}}]\nrules: [then: {{x: {{expression: '{expression}'}}}}]");
        let run = Folder::new().table(table).with("facts.json", "{}").eval("facts.json");
        let is_shown =
            run.stdout.contains(&format!(r#"{{"x":{result}}}"#)) || run.stderr.starts_with(&format!("error[{result}]"));
        assert!(is_shown, "{row}: {run:#?}");
    }
}

#[test]
fn the_manual_names_every_function() {
    let page = read("docs/feel.md");
    let names = spine_core::feel::functions::names();
    let absent: Vec<_> = names.iter().filter(|name| !page.contains(&format!("`{name}`"))).collect();
    assert!(absent.is_empty(), "docs/feel.md lacks {absent:?}");
}

#[test]
fn generated_cases_reach_every_rule_of_the_samples() {
    for (folder, file) in [
        ("tables", "returns.dmn.yaml"),
        ("sample/tcf-compliance", "workflow.yaml"),
        ("sample/monthly-points", "workflow.yaml"),
        ("tests/reviewed", "workflow.yaml"),
    ] {
        let scratch = Folder::new();
        copy(&Path::new(ROOT).join(folder), &scratch.path(""));
        let generated = scratch.run(&format!("test --generate {file} --out g.test.yaml"));
        let ran = scratch.run("test g.test.yaml");
        assert!(ran.exit == 0 && !ran.stdout.contains("no case reached"), "{generated:?} {ran:?}");
    }
}

#[test]
fn the_manual_shows_real_proofs() {
    let table = &blocks("docs/proofs.md", "yaml")[0];
    let folder = Folder::new().with("loan.dmn.yaml", table);
    assert_eq!(folder.run("check loan.dmn.yaml").stderr, "checked 1 table: 0 errors, 0 warnings\n");
    for step in blocks("docs/proofs.md", "console").concat().split("$ ").skip(1) {
        let (source, rest) = step.split_once(" | spine ").unwrap();
        let stdin = match source.split('\'').collect::<Vec<_>>()[..] {
            ["echo ", text, _] => text.to_owned(),
            [_, edit, _] => table.replace(edit.split('/').nth(1).unwrap(), edit.split('/').nth(2).unwrap()),
            _ => panic!("{source}"),
        };
        let (command, printed) = rest.split_once('\n').unwrap();
        assert_eq!(folder.pipe(command, &stdin).stdout, printed);
    }
}

/// Follows a page as its reader would. A block after "`NAME`:" is that file, and each `console` block is run.
#[cfg(unix)]
fn follow(page: &str) -> Folder {
    let (text, folder) = (read(page), Folder::empty());
    let programs = Path::new(env!("CARGO_BIN_EXE_spine")).parent().unwrap();
    let search_path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (parts, mut here) = (text.split("```").collect::<Vec<_>>(), folder.path(""));
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if let Some(name) = pair[0].strip_suffix("`:\n\n").and_then(|before| before.rsplit('`').next()) {
            fs::create_dir_all(here.join(name).parent().unwrap()).unwrap();
            fs::write(here.join(name), block).unwrap();
        }
        let session = format!("\n{block}");
        for step in session.split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(inner) = command.strip_prefix("cd ") {
                here.push(inner);
                continue;
            }
            let mut shell = std::process::Command::new("sh");
            let ran = shell.args(["-c", command]).env("PATH", &search_path).current_dir(&here).output().unwrap();
            let printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
            match shown.trim_end().strip_suffix('…') {
                Some(start) => assert!(printed.starts_with(start), "{command}: {printed}"),
                None => assert_eq!(printed.trim_end(), shown.trim_end(), "{command}"),
            }
        }
    }
    folder
}

#[test]
#[cfg(unix)]
fn the_page_on_writing_a_policy_shows_real_runs() {
    assert!(follow("docs/policies.md").path("north/workflow.yaml").is_file());
}

#[test]
#[cfg(unix)]
fn the_tutorial_shows_real_runs_and_ends_with_the_example() {
    let folder = follow("docs/tutorial.md");
    let written = |name: &str| fs::read_to_string(folder.path(name)).unwrap();
    for name in ["workflow.yaml", "discount.dmn.yaml", "figures.lib.yaml", "facts.json", "schemas/order.json"] {
        assert_eq!(written(&format!("discount/{name}")), read(&format!("examples/tutorial/discount/{name}")));
    }
    let example = read("examples/tutorial/main.rs").replace("tutorial/discount", "discount");
    assert!(example.ends_with(&written("discount/src/main.rs")));
}
