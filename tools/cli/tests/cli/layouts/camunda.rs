//! The advanced layout of Camunda's dmn-xlsx.

use super::*;

const SHEET: &str = "\
    |Input|Input|Output|Output
    |Customer's tier|Gross amount|Fee|Code
    |Expression|feel|Expression|Expression
    |tier|net + tax|fee|code
    FIRST|string|double|long|string
    1|gold|< 100|0|10|Free for members
    2||< 100|5|20
    3|||9|30";

#[test]
fn the_five_rows_of_headings_give_names_types_and_the_hit_policy() {
    let imported = import(&[("Fees", SHEET)], "");
    let facts = [r#"{"tier": "gold", "net": 90, "tax": 9}"#, r#"{"tier": "gold", "net": 90, "tax": 10}"#];
    assert_eq!(answers(&imported, &facts), [r#"code="10" fee=0"#, r#"code="30" fee=9"#]);
    assert!(crate::sheets::written(&imported).contains("annotation: Free for members"));
}

#[test]
fn a_script_is_refused_with_its_cell() {
    let edited = |old, new| import(&[("Fees", &SHEET.replace(old, new))], "");
    assert_refused(edited("feel", "groovy"), "sheet `Fees`, cell C4: the input is a script in `groovy`");
    assert_refused(edited("net + tax", "${net.add(tax)}"), "cell C4: `${net.add(tax)}` is neither a variable nor FEEL");
    assert_refused(edited("FIRST", "LAST"), "cell A5: `LAST` is not a hit policy");
}
