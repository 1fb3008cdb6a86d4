//! Faults in `agent.yaml`, by code and by the text that is underlined.

use std::path::Path;

use spine_agents::Agent;
use spine_core::diagnostic::Diagnostics;
use spine_source::Loader;

use crate::support::*;

const HEAD: &str = "name: reader\ninstructions: {inline: Read it.}\n";

#[track_caller]
fn assert_faults(yaml: &str, expected: &[(&str, &str)]) {
    let folder = folder(&[("agent.yaml", yaml), ("blank.md", " \n"), ("list.json", "[]")]);
    std::fs::write(folder.path().join("latin.md"), b"caf\xE9").unwrap();
    let (mut loader, mut report) = (Loader::new(folder.path()), Diagnostics::default());
    let agent = spine_agents::file::read(&mut loader, Path::new("agent.yaml"), None, &mut report);
    let found = report.0.iter().map(|fault| {
        (fault.code.name(), &loader.sources.file(fault.span).text[fault.span.start as usize..fault.span.end as usize])
    });
    assert_eq!(found.collect::<Vec<_>>(), expected, "{yaml}");
    assert_eq!(agent.is_some(), expected.is_empty());
}

#[test]
fn keys_of_other_tools_and_unset_variables_are_allowed() {
    let model = "model:\n  provider: openai\n  name: x\n  top_k: 5\n  max_tokens: ${UNSET}\n  x-cost: 2\n";
    assert_faults(&format!("{HEAD}description: Reads.\nauthor: Ana\ntest_cases: [a]\ntools: []\n{model}"), &[]);
    assert_faults("name: reader\ncommand: [cat]", &[]);
}

#[test]
fn a_near_miss_of_an_absent_key_is_reported_once() {
    assert_faults(&format!("{HEAD}modle: {{}}"), &[("unknown-key", "modle")]);
    assert_faults(&format!("{HEAD}command: [cat]\nresponseFormat: a.json"), &[("unknown-key", "responseFormat")]);
    assert_faults(
        &format!("{HEAD}model: {{provder: openai, name: x, temprature: 0}}"),
        &[("unknown-key", "provder"), ("unknown-key", "temprature")],
    );
}

#[test]
fn a_key_that_bears_on_the_answer_and_would_not_be_sent_is_refused() {
    for (provider, setting, code, key) in [
        ("ollama", "options: {num_ctx: 8192}", "unknown-key", "options"),
        ("ollama", "stop: ['2']", "unknown-key", "stop"),
        ("ollama", "num_predict: 9", "unknown-key", "num_predict"),
        ("ollama", "reasoning_effort: low", "unsupported", "reasoning_effort"),
        ("openai", "num_ctx: 8192", "unsupported", "num_ctx"),
        ("openai", "anything: 1", "unknown-key", "anything"),
        ("openai", "temperature: 0, temprature: 1", "unknown-key", "temprature"),
        ("azure_openai", "top_k: 5", "unsupported", "top_k"),
        ("anthropic", "seed: 1", "unsupported", "seed"),
    ] {
        assert_faults(&format!("{HEAD}model: {{provider: {provider}, name: x, {setting}}}"), &[(code, key)]);
    }
    for key in ["temperature", "numCtx", "endpoint", "options", "tools", "system_prompt", "temprature", "max_token"] {
        assert_faults(&format!("{HEAD}model: {{provider: ollama, name: x}}\n{key}: 1"), &[("unknown-key", key)]);
    }
    let harmless = format!("{HEAD}model: {{provider: ollama, name: x, keep_alive: 5m}}\n");
    assert_faults(&format!("{harmless}config: {{log: true}}"), &[]);
    assert_faults(&format!("{harmless}config: {{num_ctx: 9}}"), &[("unknown-key", "config")]);
    assert_faults("name: a\ncommand: [cat]\ninstructions: {inline: a, append: b}", &[("unknown-key", "append")]);
}

#[test]
fn every_bad_value_is_reported() {
    assert_faults(
        &format!("{HEAD}model: {{provider: opnai, name: x, temperature: warm, top_p: 1.5, max_tokens: 0.5}}"),
        &[("unknown-value", "opnai"), ("invalid-value", "warm"), ("invalid-value", "1.5"), ("invalid-value", "0.5")],
    );
    assert_faults(
        &format!("{HEAD}model: {{provider: ollama, name: x, seed: 1.5, think: yes, num_ctx: 8k}}"),
        &[("invalid-value", "1.5"), ("invalid-value", "yes"), ("invalid-value", "8k")],
    );
    assert_faults(&format!("{HEAD}command: python3 a.py"), &[("invalid-value", "python3 a.py")]);
    assert_faults("name: reader\ninstructions: Read it.\ncommand: [cat]", &[("invalid-value", "Read it.")]);
}

#[test]
fn there_is_exactly_one_of_each_choice() {
    assert_faults(HEAD, &[("missing-key", "name")]);
    assert_faults(&format!("{HEAD}model: {{}}\ncommand: [cat]"), &[("invalid-value", "command")]);
    assert_faults("name: a\ncommand: [cat]\ninstructions: {inline: a, file: b}", &[("invalid-value", "file")]);
    assert_faults("name: a\nmodel: {provider: ollama, name: x}", &[("missing-key", "name")]);
}

#[test]
fn a_named_file_is_checked_where_it_is_named() {
    for (file, code, underlined) in [
        ("absent.md", "unreadable", "absent.md"),
        (".", "unreadable", "."),
        ("blank.md", "invalid-value", "blank.md"),
        ("latin.md", "encoding", "latin.md"),
        ("a/${LANG}.md", "unsupported", "${LANG}"),
    ] {
        assert_faults(&format!("name: a\ncommand: [cat]\ninstructions:\n  file: {file}"), &[(code, underlined)]);
    }
    assert_faults("name: a\ncommand: [cat]\nresponse_format: absent.json", &[("unreadable", "absent.json")]);
    assert_faults("name: a\ncommand: [cat]\nresponse_format: list.json", &[("invalid-value", "[]")]);
}

#[test]
fn named_files_are_watched() {
    let yaml = "name: a\ncommand: [cat]\ninstructions: {file: task.md}\nresponse_format: form.json";
    let folder = folder(&[("agent.yaml", yaml), ("task.md", "Read it."), ("form.json", SCHEMA)]);
    let mut loader = Loader::new(folder.path());
    spine_agents::file::read(&mut loader, Path::new("agent.yaml"), None, &mut Diagnostics::default()).unwrap();
    let watched: Vec<_> = loader.sources.paths().map(|path| path.file_name().unwrap()).collect();
    assert_eq!(watched, ["agent.yaml", "task.md", "form.json"]);
}

#[test]
fn an_excerpt_shows_the_place_but_no_key() {
    for model in [
        "{provider: opnai, name: x, api_key: 'sk-0123456789'}",
        "{provider: opnai, name: x, endpoint: 'http://a:0123456789@127.0.0.1'}",
        "{provider: ollama, name: x, apikey: sk-0123456789é}",
        "{provider: ollama, api_key: sk-0123456789, name: [}",
        "{provider: ollama, name: x, headers: {Authorization: Bearer 0123456789}}",
    ] {
        let folder = folder(&[("agent.yaml", &format!("{HEAD}model: {model}"))]);
        let error = Agent::load(folder.path().join("agent.yaml")).unwrap_err().to_string();
        assert!(error.contains("agent.yaml:3:") && error.contains("****") && !error.contains("0123456789"), "{error}");
    }
}
