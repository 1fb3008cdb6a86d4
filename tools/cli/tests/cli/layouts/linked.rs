//! Workbooks whose sheets read each other's outputs.

use super::*;

const ZONES: (&str, &str) = ("Zones", "order.country|Zone\nDE, FR|near\notherwise|far");
const FEES: (&str, &str) = ("Fees", "Fee\nWeight \\ zone|near|far\n< 1|5|9\n>= 1|7|Weight * 10");

#[test]
fn linked_sheets_become_a_workflow_whatever_their_order() {
    let imported = import(&[FEES, ("Changes", "Who|What\nAda|Raised the fees"), ZONES], "");
    let facts = [r#"{"Weight": 2, "order": {"country": "FR"}}"#, r#"{"Weight": 2, "order": {"country": "US"}}"#];
    assert_eq!(answers(&imported, &facts), ["Fee=7", "Fee=20"]);
    for note in ["sheet `Fees` reads `Zone` from sheet `Zones`", "sheet `Changes` is linked to no other"] {
        assert!(imported.1.stderr.contains(note), "{}", imported.1.stderr);
    }
}

#[test]
fn a_gap_that_only_the_link_shows_is_reported() {
    let (_, run) = import(&[FEES, ("Zones", "Country|Zone\nDE|near\nCH|alpine\notherwise|far")], "");
    assert!(run.exit == 0 && run.stderr.contains("no rule of `fees`") && run.stderr.contains("alpine"), "{run:?}");
}

#[test]
fn links_that_cannot_hold_are_refused_with_their_cell() {
    let cases = [
        (("Old", "Land|Zone\nDE|far"), "sheet `Fees`, cell A2: the sheets `Zones`, `Old` each give `zone`"),
        (("Tax", "Fee|Weight|Tax\n> 1|heavy|2"), "sheet `Tax`, cell B1: `Weight` has the type string here"),
        (("Tax", "Fee|weight|Tax\n> 1|> 1|2"), "sheet `Tax`, cell B1: another sheet has `Weight` for `weight`"),
        (("Tax", "Fee|Tax\ndear|2"), "sheet `Tax`, cell A1: "),
        (("Loop", "Fee|Weight\n> 1|2"), "cycle"),
    ];
    for (sheet, message) in cases {
        assert_refused(import(&[ZONES, FEES, sheet], ""), message);
    }
    let sheets = [("Sizes", "Weight|Size\n< 2 kg|small"), ("Fees", "Size|Weight|Fee\nsmall|< 500 g|1")];
    assert_refused(import(&sheets, ""), "sheet `Fees`, cell B2: `Weight` is in g here, and in kg in sheet `Sizes`");
}
