//! Drools rule sheets.

use super::*;

const SHEET: &str = r#"RuleSet|shop

    RuleTable Fees
    NAME|CONDITION|CONDITION|CONDITION|ACTION|ACTION
    |$order: Order|<|<
    |zone|kg >= $1, kg < $2|total < $param|$order.setFee($param);|modify($order) { setNote("bulky") }
    Name|Zone|Weight|Total|Fee|Note
    Light|home|0, 5|cap|4
    Heavy|home|5, 30||9|x
    Spare|abroad"#;

#[test]
fn comparisons_and_setters_become_a_table() {
    let imported = import(&[("Tables", SHEET), ("Lists", "Zones|Sizes\nhome|small")], "");
    let facts = [(4, 10), (5, 10), (4, 50)]
        .map(|(kg, total)| format!(r#"{{"cap": 50, "order": {{"zone": "home", "kg": {kg}, "total": {total}}}}}"#));
    let expected =
        ["order.fee=4 order.note=null", r#"order.fee=9 order.note="bulky""#, "order.fee=null order.note=null"];
    assert_eq!(answers(&imported, &facts.each_ref().map(String::as_str)), expected);
}

#[test]
fn other_code_is_refused_with_its_cell() {
    let cases = [
        ("$order.setFee($param);", "audit.log($param);", "cell E8: `audit.log(4);` is Drools code"),
        ("total < $param", "eval(check($param))", "cell D8: `eval(check(cap))` is Drools code"),
        ("$order: Order", "not Order", "cell B5: `not Order` is Drools code"),
        ("setFee", "setTotal", "cell E6: the rules test `order.total` and set it"),
        ("NAME", "PRIORITY", "cell A8: `PRIORITY` steers Drools' agenda"),
        ("Spare|abroad", "\nRuleTable More", "cell A11: Drools runs this table and the one above"),
    ];
    for (old, new, message) in cases {
        assert_refused(import(&[("Tables", &SHEET.replace(old, new))], ""), message);
    }
    let damaged = crate::sheets::import("fees.xls", b"\xD0\xCF\x11\xE0 and no more", "");
    assert_refused(damaged, "the workbook has a password, or is damaged");
}
