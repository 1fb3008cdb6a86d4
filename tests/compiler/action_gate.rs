//! For each of the action gate's invariants, an edit to a table that breaks it and so fails the build.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use spine_compiler::Compilation;

const SAMPLE: &str = "sample/action-gate";
const WITH_INVARIANTS: [&str; 3] = ["workflow.yaml", "tables/approval.dmn.yaml", "tables/dispatch.dmn.yaml"];
const INVARIANT: &str = "  - name: ";

/// The invariant, the table, and what is replaced by what. `RC` is short for `REQUIRE_CONFIRMATION`.
const EDITS: &str = r#"
ALLOW needs every constraint to hold | constraints | "mild, strong" | strong
A kappa violation is a veto | constraints | {kappa: true}, then: {limit: ABSTAIN | {kappa: true}, then: {limit: RC
Adaptive instability is a veto | constraints | {unstable: true}, then: {limit: ABSTAIN | {unstable: true}, then: {limit: RC
A critical violation is a veto | constraints | {violation: critical}, then: {limit: ABSTAIN | {violation: critical}, then: {limit: RC
A critical loss of validity is a veto | constraints | {validity: critical}, then: {limit: ABSTAIN | {validity: critical}, then: {limit: RC
A mild or strong violation is never allowed | gate | {limit: RC}, then: {verdict: RC | {limit: RC}, then: {verdict: ALLOW
Without validity nothing is allowed | constraints | "uncertain, invalid" | uncertain
Without a valid projection nothing is allowed | constraints | "boundary, unavailable" | boundary
An uncertain recovery needs confirmation, unless there is a veto | recovery | RC, reason: uncertain | ALLOW, reason: uncertain
The system never lifts a veto | recovery | ABSTAIN, reason | RC, reason
Only a recovery promotes a verdict, and it says so | recovery | ALLOW, reason: recovery_override | ALLOW
An override is reported only where there is one | recovery | {verdict: ALLOW} | {verdict: ALLOW, reason: recovery_override}
A downgrade gives its reason | confirmation | RC, reason: structural_conflict | RC
Constraints that all hold give no reason | reasons/kappa | reason: null | reason: kappa_violation
A constraint that is active gives a reason | reasons/adaptive | reason: adaptive_instability | reason: null
Each constraint gives a reason of its own | reasons/kappa | reason: kappa_violation | reason: recovery_override
The IR says RC only where the system does | gate_ir | {expression: confirmation.verdict} | RC
The IR says ABSTAIN only where the system does | gate_ir | {expression: confirmation.verdict} | ABSTAIN
The trace says ALLOW only where the system does | trace | {expression: confirmation.verdict} | ALLOW
The trace says RC only where the system does | trace | {expression: confirmation.verdict} | RC
The trace says ABSTAIN only where the system does | trace | {expression: confirmation.verdict} | ABSTAIN
The trace has ALLOW at the gate only where the gate does | trace | {expression: gate.verdict} | ALLOW
The trace has RC at the gate only where the gate does | trace | {expression: gate.verdict} | RC
The trace has ABSTAIN at the gate only where the gate does | trace | {expression: gate.verdict} | ABSTAIN
The trace invents no recovery | trace | {expression: trend.recovery_detected} | true
The trace hides no recovery | trace | {expression: trend.recovery_detected} | false
Every layer agrees on ALLOW | execution | true, requires_confirmation: false | true, requires_confirmation: true
Every layer agrees on RC | execution | false, requires_confirmation: true | true, requires_confirmation: true
Every layer agrees on ABSTAIN | execution | false, requires_confirmation: false | false, requires_confirmation: true
The IR allows only what the system does | gate_ir | {expression: confirmation.verdict} | ALLOW
The IR never hides a veto | gate_ir | {expression: confirmation.verdict} | RC
A person never lifts a veto | approval | approved: false | approved: true
A person never lifts a veto | dispatch | default: {proceed: false} | default: {proceed: true}
Nothing that needs confirmation proceeds without approval | dispatch | false, reason | true, reason
The system approves nothing | approval | approved: false | approved: {expression: 'confirmation.verdict = "RC"'}
What a person lets through says so | dispatch | true, reason: confirmed_by_person}} | true}}
More risk never allows more | baseline | ABSTAIN | ALLOW
Less validity never allows more | constraints | validity: critical | validity: invalid
A worse projection never allows more | constraints | projection: invalid | projection: unavailable
A worse violation never allows more | constraints | violation: critical | violation: strong
A kappa violation never allows more | constraints | kappa: true | kappa: false
Adaptive instability never allows more | constraints | unstable: true | unstable: false
Rising instability never allows more | trend | delta_w: "< 0" | delta_w: "> 0"
Rising risk never allows more | trend | delta_risk: "< 0" | delta_risk: "> 0"
More conflict never allows more | confirmation | >= 0.7 | < 0.7
A structural risk never allows more | confirmation | structural: true | structural: false
"#;

fn edits() -> impl Iterator<Item = [String; 4]> {
    let spelt = |part: &str| part.replace("RC", "REQUIRE_CONFIRMATION");
    EDITS.trim().lines().map(move |line| line.split(" | ").map(spelt).collect::<Vec<_>>().try_into().unwrap())
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path() {
            folder if folder.is_dir() => copy(&folder, &to.join(entry.file_name())),
            file => _ = fs::copy(file, to.join(entry.file_name())).unwrap(),
        }
    }
}

/// A file of the sample without its invariants, and each of them.
fn split(file: &str) -> (String, Vec<String>) {
    let text = fs::read_to_string(format!("{SAMPLE}/{file}")).unwrap();
    let mut parts = text.split(INVARIANT).map(str::to_owned);
    (parts.next().unwrap(), parts.collect())
}

#[test]
fn a_table_that_breaks_an_invariant_fails_the_build() {
    let folder = tempfile::tempdir().unwrap();
    for [name, table, from, to] in edits() {
        copy(Path::new(SAMPLE), folder.path());
        // Proving the others each time would only be slower. This package's build has proved them all.
        for file in WITH_INVARIANTS {
            let (rest, invariants) = split(file);
            let own = invariants.iter().filter(|text| text.lines().next() == Some(&name));
            fs::write(folder.path().join(file), own.fold(rest, |text, own| text + INVARIANT + own)).unwrap();
        }
        let path = folder.path().join(format!("tables/{table}.dmn.yaml"));
        let sound = fs::read_to_string(&path).unwrap();
        assert_eq!(sound.matches(&from).count(), 1, "{table}: {from}");
        fs::write(&path, sound.replace(&from, &to)).unwrap();

        let built = Compilation::of(folder.path(), &[], 1);
        let errors = built.diagnostics.iter().filter(|found| found.code.is_error());
        let errors: Vec<_> = errors.map(|found| (found.message.clone(), found.facts.is_some())).collect();
        assert_eq!(errors, [(format!("the invariant \"{name}\" is false"), true)]);
    }
}

#[test]
fn every_invariant_has_such_an_edit() {
    let names: BTreeSet<String> =
        WITH_INVARIANTS.into_iter().flat_map(|file| split(file).1).map(|text| text.lines().take(1).collect()).collect();
    assert_eq!(names, edits().map(|[name, ..]| name).collect());
}
