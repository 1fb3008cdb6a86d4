//! `spine review` binds a review to the logic, and leaves the rest of the file alone.

use crate::support::{Folder, TABLE, VERDICT};

const REVIEW: &str = "review t.dmn.yaml --by Owner";

fn bytes(folder: &Folder) -> Vec<u8> {
    std::fs::read(folder.path("t.dmn.yaml")).unwrap()
}

/// The file after a review, with the time as `T` and the digest as `D`.
#[track_caller]
fn reviewed(table: &str) -> String {
    let folder = Folder::new().table(table);
    let run = folder.run(REVIEW);
    assert_eq!(run.exit, 0, "{table}\n{run:#?}");
    assert_eq!(folder.eval("facts.json").stdout, VERDICT);
    let mask = |part: &str| match part {
        _ if part.parse::<spine_runtime::Timestamp>().is_ok() => "T".to_owned(),
        _ if part.len() == 64 && run.stdout.trim_end().ends_with(part) => "D".to_owned(),
        _ => part.to_owned(),
    };
    String::from_utf8(bytes(&folder)).unwrap().split('"').map(mask).collect::<Vec<_>>().join("\"")
}

#[test]
fn every_layout_of_provenance_is_kept() {
    let flow = r#"reviewed_by: "Owner", reviewed_at: "T", reviewed_sha256: "D""#;
    let block = flow.replace(", ", "\n    ");
    let layouts = [
        (" {generated_by: m} # why\n", format!(" {{generated_by: m, {flow}}} # why\n")),
        (" { generated_by: 'm', }\n", format!(" {{ generated_by: 'm', {flow}, }}\n")),
        (" {reviewed_by: }\n", format!(" {{{flow} }}\n")),
        (" {}\n", format!(" {{{flow}}}\n")),
        (" # later\n", format!(" {{{flow}}} # later\n")),
        (
            " {\n    source: s # c\n  }\n",
            format!(" {{\n    source: s,\n    {} # c\n  }}\n", flow.replace(", ", ",\n    ")),
        ),
        ("\n    generated_by: m # why\n\n# end\n", format!("\n    generated_by: m # why\n    {block}\n\n# end\n")),
        ("\n    source: |\n      é\n      # b\n\n", format!("\n    source: |\n      é\n      # b\n    {block}\n\n")),
        ("\n    generated_by: m", format!("\n    generated_by: m\n    {block}")),
        ("\n    reviewed_by:\n", format!("\n    {block}\n")),
        ("\n    reviewed_by: >\n      Someone\n      else\n", format!("\n    {block}\n")),
        (
            "\n    reviewed_by: ~\n    reviewed_at: 2020-01-01\n    reviewed_sha256: 'stale'  # c\n",
            format!("\n    {block}  # c\n"),
        ),
        ("\n    source: &s x\n    reviewed_by: *s\n", format!("\n    source: &s x\n    {block}\n")),
    ];
    for (before, after) in layouts {
        for ending in ["\n", "\r\n", "\r"] {
            let table = |provenance: &str| format!("# top\n{TABLE}provenance:{provenance}").replace('\n', ending);
            assert_eq!(reviewed(&table(before)), table(&after));
        }
    }
}

#[test]
fn a_table_with_no_provenance_is_given_one() {
    let block = "1.10 # c\nprovenance:\n  reviewed_by: \"Owner\"\n  reviewed_at: \"T\"\n  reviewed_sha256: \"D\"";
    assert_eq!(reviewed(&TABLE.replace("1.10", "1.10 # c")), TABLE.replace("1.10", block));

    let json =
        r#"{"id": "t", "version": "1", "outputs": [{"name": "a", "type": "number"}], "rules": [{"then": {"a": 1}}]}"#;
    let folder = Folder::new().table(json);
    assert_eq!(folder.run(REVIEW).exit, 0);
    let table: serde_json::Value = serde_json::from_slice(&bytes(&folder)).unwrap();
    assert_eq!(table["provenance"]["reviewed_by"], "Owner");
}

#[test]
fn a_marked_file_is_rewritten_as_plain_utf8_with_its_text_intact() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let table = format!("{TABLE}provenance:\n  generated_by: 審査😀\n");
        let folder = Folder::new().table(encode(&format!("\u{FEFF}{table}")));
        assert_eq!(folder.run(REVIEW).exit, 0);
        assert!(bytes(&folder).starts_with(format!("{table}  reviewed_by: \"Owner\"\n").as_bytes()));
        assert_eq!(folder.eval("facts.json").stdout, VERDICT);
    }
}

#[test]
fn a_file_that_is_not_text_is_left_as_it_was() {
    let latin1: Vec<u8> = TABLE.chars().map(|c| c as u8).collect();
    let unmarked = TABLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [latin1, unmarked] {
        let folder = Folder::new().table(saved.clone());
        folder.run(REVIEW).assert_fails(2, "save the file as UTF-8");
        assert_eq!(bytes(&folder), saved);
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let (table, link) = (folder.path("t.dmn.yaml"), folder.path("link.yaml"));
    std::fs::set_permissions(&table, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&table, &link).unwrap();
    assert_eq!(folder.run("review link.yaml --by Owner").exit, 0);
    assert!(link.is_symlink() && bytes(&folder) != TABLE.as_bytes());
    assert_eq!(table.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_name_stays_text_whatever_it_holds() {
    for name in ["null", "1.10", "a: {b, #c", "O'\"\\x", "*x", "審査", "a\nrules: []", "a\u{1b}\u{85}\u{7f}\u{FEFF}b"]
    {
        let folder = Folder::new();
        assert!(folder.command("review t.dmn.yaml --by").arg(name).output().unwrap().status.success(), "{name}");
        let table = spine_project::Loader::runnable_table(&folder.path("t.dmn.yaml")).unwrap();
        assert_eq!(table.provenance.entries().next(), Some(("reviewed_by", name)));
    }
}

#[test]
fn only_an_edit_to_the_logic_undoes_the_review() {
    let folder = Folder::new();
    folder.run(REVIEW);
    let table = String::from_utf8(bytes(&folder)).unwrap();
    let folder = folder.table(table.replace("Gebühr}", "Fee} # reworded"));
    assert_eq!(folder.eval("facts.json").exit, 0);
    let folder = folder.table(table.replace("4.50", "4.51"));
    assert_eq!(folder.findings(), ["unreviewed 6:3"]);
    folder.eval("facts.json").assert_fails(2, "spine review TABLE --by NAME");
    assert_eq!((folder.run(REVIEW).exit, folder.eval("facts.json").fees()), (0, vec!["4.51".to_owned()]));
}

#[test]
fn a_table_may_take_its_types_from_its_workflow() {
    let workflow = "{name: w, version: 1, input_data: {order: {schema: order.json}},
        nodes: [{id: fee, decision: t.dmn.yaml, inputs: [order]}]}";
    let table = TABLE.replace("input_data: {order: {schema: order.json}}", "provenance: {generated_by: m}");
    let folder = Folder::new().table(table).with("workflow.yaml", workflow);
    assert_eq!((folder.run("check .").exit, folder.run(REVIEW).exit, folder.run("check .").exit), (2, 0, 0));
}

#[test]
fn a_refusal_leaves_the_file_alone() {
    let shared = format!("provenance: {{reviewed_by: &who Someone}}\n{}", TABLE.replace("Gebühr", "*who"));
    let refusals = [
        (TABLE.to_owned(), "review t.dmn.yaml --by \t", "`--by` must name the person"),
        (TABLE.to_owned(), "review absent.yaml --by Owner", "cannot read absent.yaml"),
        (TABLE.to_owned(), "review . --by Owner", "not a plain file"),
        (TABLE.replace("zone: home", "zone: hom"), REVIEW, "t.dmn.yaml:12:35"),
        (shared, REVIEW, "without changing something else"),
    ];
    for (table, command, message) in refusals {
        let folder = Folder::new().table(&table);
        folder.run(command).assert_fails(2, message);
        assert_eq!(bytes(&folder), table.as_bytes());
    }
}
