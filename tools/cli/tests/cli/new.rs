//! `spine new` and `spine completions`.

use crate::support::Folder;

#[test]
fn a_new_policy_checks_passes_its_test_and_decides_its_facts() {
    for (name, id) in
        [("teams/Late-Fees", "late_fees"), ("2027", "2027"), ("type", "type"), ("größe", "größe"), ("+", "policy")]
    {
        let folder = Folder::new();
        assert_eq!(folder.run(&format!("new {name}")).exit, 0);
        let (check, test) = (folder.run(&format!("check {name}")), folder.run(&format!("test {name}")));
        assert!(check.stderr.contains("1 table: 0 errors, 0 warnings"), "{check:?}");
        assert!(test.exit == 0 && (test.stdout + &test.stderr).contains("reached 3 of 3 rules"));
        let run = folder.run(&format!("eval {name}/{id}.dmn.yaml --input {name}/facts.json"));
        assert_eq!(run.lines()[0]["outputs"]["discount"], 24.99);
        for file in ["dmn", "test"] {
            let text = std::fs::read_to_string(folder.path(&format!("{name}/{id}.{file}.yaml"))).unwrap();
            let hint = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
            assert!(folder.path(name).join(hint).is_file());
        }
    }
}

#[test]
fn nothing_is_written_if_anything_would_be_overwritten() {
    let folder = Folder::new();
    folder.run("new .").assert_fails(2, "facts.json exists already");
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 3);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().run(&format!("completions {shell}")).stdout;
        assert!(script.contains("backtest") && script.contains("input-format"), "{shell}");
    }
}
