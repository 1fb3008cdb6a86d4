//! `spine test --generate`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use spine_core::json::{self, ObjectWriter};
use spine_core::text;
use spine_project::Loader;
use spine_project::boundaries::{self, Boundary};

use crate::exit::{self, Exit, Outcome, counted};

pub fn run(paths: &[PathBuf], out: Option<&Path>, force: bool) -> Outcome {
    if out.is_some() && paths.len() > 1 {
        return Err(Exit::Invalid.because("--out holds the cases of one table or workflow"));
    }
    paths.iter().try_for_each(|path| generate(path, &out.map_or_else(|| beside(path), Path::to_owned), force))
}

fn beside(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = [".dmn.yaml", ".dmn.yml", ".yaml", ".yml"].iter().find_map(|ending| name.strip_suffix(ending));
    path.with_file_name(format!("{}.generated.test.yaml", stem.unwrap_or(&name)))
}

fn generate(path: &Path, out: &Path, force: bool) -> Outcome {
    if path == Path::new("-") || path.is_dir() {
        return Err(Exit::Invalid.because("--generate needs the file of a table or a workflow"));
    }
    let policy = Loader::default().one(path, Loader::policy)?;
    let (found, is_workflow) = (boundaries::of(&policy), policy.lone_table().is_none());
    for rule in &found.unreached {
        exit::tell(&format!("warning: no facts were found that reach {}\n", text::printable(rule)));
    }
    if found.cases.is_empty() {
        return Err(Exit::Invalid.because(format_args!("no case reaches any rule of {}", path.display())));
    }
    let subject = json::quoted(&seen_from(out, path)?.to_string_lossy());
    let mut yaml = "# Generated from the rules as they are. Check each expectation against the policy.\n".to_owned();
    yaml += &format!("{}: {subject}\ncases:\n", if is_workflow { "workflow" } else { "table" });
    yaml.extend(found.cases.iter().map(|case| as_yaml(case, is_workflow)));
    if out == Path::new("-") {
        return exit::print(&yaml);
    }
    let file = if force { File::create(out) } else { File::create_new(out) };
    file.and_then(|mut file| file.write_all(yaml.as_bytes())).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Exit::Invalid.because(format_args!("{} is there already: add --force to replace it", out.display()))
        }
        _ => Exit::Failed.because(format_args!("cannot write {}: {error}", out.display())),
    })?;
    exit::tell(&format!(
        "wrote {} to {}\n",
        counted(found.cases.len(), "case"),
        text::printable(&out.to_string_lossy())
    ));
    Ok(())
}

/// `path`, as a file at `out` names it.
fn seen_from(out: &Path, path: &Path) -> std::io::Result<PathBuf> {
    let (folder, path) = (out.with_file_name(".").canonicalize()?, path.canonicalize()?);
    let shared = folder.components().zip(path.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    Ok(up.chain(path.components().skip(shared)).collect())
}

/// JSON is YAML, once the characters that YAML cannot hold are escaped.
fn as_yaml(case: &Boundary, is_workflow: bool) -> String {
    let mut members = vec![("name", json::quoted(&case.name)), ("input", case.example.facts.clone())];
    members.extend(case.example.more().into_iter().filter(|(key, _)| *key == "edges"));
    if !case.asked.is_empty() {
        let answers = case.asked.iter().map(|asked| (&asked.0, asked));
        members.push((
            "answers",
            json::written(|out| json::write_object(answers, out, |asked, out| write_answer(case, asked, out))),
        ));
    }
    let keyed = || format!("{{{}:{}}}", json::quoted(&case.part), case.outputs);
    members.push(("expect", if is_workflow { keyed() } else { case.outputs.clone() }));
    members.extend(case.rule.map(|rule| ("rule", rule.to_string())));
    let escaped = |c: char| {
        if text::is_control(c) || c == '\u{FFFE}' || c == '\u{FFFF}' {
            format!("\\u{:04X}", c as u32)
        } else {
            c.to_string()
        }
    };
    let line = |(at, (key, json)): (usize, (&str, String))| {
        format!("  {} {key}: {}\n", if at == 0 { '-' } else { ' ' }, json.chars().map(escaped).collect::<String>())
    };
    members.into_iter().enumerate().map(line).collect()
}

fn write_answer(case: &Boundary, (node, confirmed): &(String, Vec<String>), out: &mut String) {
    let mut answer = ObjectWriter::new(out);
    answer.string("decided_by", "Generated case");
    match case.example.overrides.iter().find(|(id, outputs)| id == node && outputs != "{}") {
        Some((_, outputs)) => {
            answer.raw("outputs", outputs);
            answer.string("reason", "Only an override reaches this rule");
        }
        None => answer.raw("accept", "true"),
    }
    if !confirmed.is_empty() {
        json::write_array(confirmed, answer.key("confirm"), |name, out| json::write_string(name, out));
    }
    answer.end();
}
