//! A service outside the workspace, built again by Cargo after each edit to its policy.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");
const POLICY: [&str; 5] =
    ["refunds.workflow.yaml", "agent.yaml", "reading.json", "eligibility.dmn.yaml", "outcome.dmn.yaml"];

struct Service(PathBuf);

impl Service {
    fn new(name: &str, manifest: &str, source: &str) -> Self {
        let service = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        _ = fs::remove_dir_all(&service.0);
        let package = format!("[workspace]\n[package]\nname = '{name}'\nedition = '2024'");
        let runtime = format!("[dependencies]\nspine-dmn-runtime.path = '{RUNTIME}'");
        service.write("Cargo.toml", &[&package, &runtime, manifest].join("\n"));
        service.write("Cargo.lock", &fs::read_to_string(format!("{RUNTIME}/../Cargo.lock")).unwrap());
        service.write("src/lib.rs", source);
        POLICY.iter().for_each(|file| service.write(&format!("tables/{file}"), &fixture(file)));
        service
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn check(&self) -> Result<(), String> {
        self.check_with_budget("1")
    }

    fn check_with_budget(&self, budget: &str) -> Result<(), String> {
        let output = Command::new(env!("CARGO"))
            .args(["check", "--offline", "--color=never"])
            // The tests of rustc's errors build the macro there too.
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests/trybuild"))
            .envs([("CARGO_INCREMENTAL", "0"), ("CC", "false"), ("SPINE_PROOF_BUDGET", budget)])
            .current_dir(&self.0)
            .output()
            .unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
    }

    /// Each value is added in one file, and is not handled in another.
    fn assert_that_a_new_value_breaks_the_build(&self) {
        // A value that no rule gives leaves no gap.
        let all = "nothing]}]\nrules:\n  - {when: {fault: ours}, then: {share: all}}";
        let half = all.replace("nothing]", "nothing, half]").replace("share: all", "share: half");
        for (file, from, to, place, example) in [
            ("reading.json", r#""theirs""#, r#""theirs", "both""#, "eligibility.dmn.yaml:5:1", r#"fault = "both""#),
            ("eligibility.dmn.yaml", all, &*half, "outcome.dmn.yaml:5:1", r#"share = "half""#),
        ] {
            self.check().unwrap();
            self.write(&format!("tables/{file}"), &fixture(file).replace(from, to));
            let error = self.check().unwrap_err();
            assert!(["error[gap]", place, example].iter().all(|part| error.contains(part)), "{error}");
            self.write(&format!("tables/{file}"), &fixture(file));
        }
        self.check().unwrap();
    }

    /// The last build must have passed, so that only the variable can cause another.
    fn assert_that_a_new_budget_is_read(&self) {
        let error = self.check_with_budget("lots").unwrap_err();
        assert!(error.contains(r#"SPINE_PROOF_BUDGET is "lots", but a budget is a whole number"#), "{error}");
    }
}

fn fixture(file: &str) -> String {
    fs::read_to_string(format!("{RUNTIME}/tests/rustc/tables/{file}")).unwrap()
}

#[test]
fn the_macro_notices_an_edit_to_a_schema_or_a_table() {
    let service = Service::new("by-macro", "", r#"spine_runtime::include_tables!("tables");"#);
    service.assert_that_a_new_value_breaks_the_build();
    service.assert_that_a_new_budget_is_read();
}

#[test]
fn a_build_script_notices_those_and_a_new_file() {
    let compiler = format!("[build-dependencies]\nspine-dmn-compiler.path = '{RUNTIME}/../compiler/codegen'");
    let service = Service::new("by-script", &compiler, "spine_runtime::include_tables!();");
    service.write("build.rs", r#"fn main() { spine_compiler::Build::new("tables").compile() }"#);
    service.assert_that_a_new_value_breaks_the_build();
    service.assert_that_a_new_budget_is_read();
    service.check().unwrap();

    service.write("tables/new.dmn.yaml", "id: new\nversion: 1\noutputs: [{name: fee}]\nrulez: []");
    let error = service.check().unwrap_err();
    assert!(error.contains("error[unknown-key]") && error.contains("new.dmn.yaml:4:1"), "{error}");
}
