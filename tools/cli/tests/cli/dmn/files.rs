//! What an import writes, and when it writes nothing.

use super::*;

const FEE: &str = "tables/pre_tax_fee.dmn.yaml";
const WITH_TESTS: &str = "import m.dmn --out out --tests t.xml";

fn parcels() -> Folder {
    with_model(PARCELS).with("t.xml", PARCEL_TESTS)
}

#[test]
fn a_model_becomes_readable_files_that_compile_and_shows_its_gap() {
    let folder = parcels();
    let told = succeeded(folder.run(IMPORT)).stderr;
    assert!(told.contains("nothing covers weight/kg 30") && told.contains("Spine raises `no-match` there"), "{told}");
    let files = ["workflow.yaml", FEE, "tables/total.dmn.yaml", "schemas/parcel.json"];
    insta::assert_snapshot!(files.map(|path| format!("==> {path}\n{}", written(&folder, path))).join("\n"));
    succeeded(folder.run("generate out"));
}

#[test]
fn converted_tests_pass_and_expect_a_typed_error_for_a_gap() {
    let folder = parcels();
    assert!(succeeded(folder.run(WITH_TESTS)).stderr.contains("1 of the tests expect an error"));
    assert!(written(&folder, "tests/pre_tax_fee.test.yaml").contains("error: no-match"));
    assert!(succeeded(folder.run("test out")).stdout.contains("3 cases: 3 passed"));
}

#[test]
fn the_flag_keeps_null_for_no_match() {
    let folder = parcels();
    succeeded(folder.run(&format!("{WITH_TESTS} --null-on-no-match")));
    assert!(written(&folder, "tests/pre_tax_fee.test.yaml").contains("pre_tax_fee: {fee: null}"));
    assert!(succeeded(folder.run("test out")).stdout.contains("3 cases: 3 passed"));
}

#[test]
fn a_converted_test_fails_if_the_model_disagrees_with_it() {
    let nil = r#"<value xsi:nil="true"/>"#;
    let four_fifty = r#"<value xsi:type="xsd:decimal">4.5</value>"#;
    for (old, new) in [("26.666666667", "26.66666668"), (four_fifty, nil), (nil, four_fifty)] {
        let folder = parcels().with("t.xml", PARCEL_TESTS.replace(old, new));
        succeeded(folder.run(WITH_TESTS));
        let run = folder.run("test out");
        assert!(run.exit == 1 && run.stdout.contains("3 cases: 2 passed, 1 failed"), "{new}: {run:?}");
    }
}

#[test]
fn a_fault_in_the_tests_names_their_file_and_leaves_no_folder() {
    let folder = parcels().with("t.xml", PARCEL_TESTS.replace(r#""Total""#, r#""Totl""#));
    let run = folder.run(WITH_TESTS);
    run.assert_fails(2, "t.xml: line 10, <resultNode> in <testCase> `member`: the model has no decision `Totl`");
    assert!(!folder.path("out").exists());
}

#[test]
fn nothing_is_overwritten_without_force() {
    let folder = parcels();
    std::fs::create_dir(folder.path("out")).unwrap();
    let folder = folder.with("out/workflow.yaml", "mine").with("out/notes.txt", "mine too");
    folder.run(IMPORT).assert_fails(2, "workflow.yaml exists; add --force");
    assert_eq!(written(&folder, "workflow.yaml"), "mine");
    assert!(!folder.path("out/tables").exists());
    succeeded(folder.run(&format!("{IMPORT} --force")));
    assert!(written(&folder, "workflow.yaml").starts_with("name: parcels"));
    assert_eq!(written(&folder, "notes.txt"), "mine too");
}

#[test]
fn a_failure_part_of_the_way_through_leaves_the_folder_as_it_was() {
    let folder = parcels();
    std::fs::create_dir(folder.path("out")).unwrap();
    let folder = folder.with("out/tables", "a file, where a folder is needed");
    folder.run(IMPORT).assert_fails(1, "cannot write");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

#[test]
fn a_model_saved_another_way_gives_the_same_files() {
    let imported = |bytes: Vec<u8>| {
        let folder = with_model(bytes);
        succeeded(folder.run(IMPORT));
        [written(&folder, FEE), written(&folder, "tables/total.dmn.yaml")]
    };
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let clean = imported(PARCELS.into());
    let saved: [(&str, Vec<u8>); 9] = [
        ("CRLF", PARCELS.replace('\n', "\r\n").into()),
        ("CR", PARCELS.replace('\n', "\r").into()),
        ("BOM", format!("\u{FEFF}{PARCELS}").into()),
        ("a blank first line", format!("\n{PARCELS}").into()),
        ("UTF-16, still declared as UTF-8", utf16(&format!("\u{FEFF}{PARCELS}"), u16::to_le_bytes)),
        ("UTF-8, still declared as UTF-16", PARCELS.replace("UTF-8", "UTF-16").into()),
        ("UTF-8, still declared as Latin-1", PARCELS.replace("UTF-8", "ISO-8859-1").into()),
        ("a character reference", PARCELS.replace('ü', "&#252;").into()),
        ("DMN 1.1", PARCELS.replace("20191111/MODEL/", "20151101/dmn.xsd").replace(">number<", ">feel:number<").into()),
    ];
    for (how, bytes) in saved {
        assert_eq!(imported(bytes), clean, "{how}");
    }
}

#[test]
fn a_model_in_another_encoding_is_refused_whatever_it_declares() {
    for model in [PARCELS.to_owned(), PARCELS.replace("UTF-8", "ISO-8859-1")] {
        with_model(latin1(&model)).run(IMPORT).assert_fails(2, "the text is not UTF-8 at line 41");
    }
    let unmarked: Vec<u8> = PARCELS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    with_model(unmarked).run(IMPORT).assert_fails(2, "at line 1, column 2: save the file as UTF-8");
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}
