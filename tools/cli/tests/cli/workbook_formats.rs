//! A cell of a workbook means what its formats show, or is refused.

use rust_xlsxwriter::{
    Color, ConditionalFormatDataBar, ConditionalFormatFormula, Format, FormatBorder, FormatScript, FormatUnderline,
    Workbook, Worksheet, XlsxError,
};

use crate::sheets::{import, written};
use crate::workbooks::{FIRST_SHEET, with_part};

/// 1 January 2027.
const DAY: f64 = 46388.0;

/// One rule, in A2 and B2.
fn workbook(edit: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    edit(workbook.add_worksheet().write_row_matrix(0, 0, [["Qty", "Fee"], ["< 10", "20"]]).unwrap()).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn code(code: &str) -> Format {
    Format::new().set_num_format(code)
}

fn formatted(value: f64, format: &str) -> Vec<u8> {
    workbook(|sheet| sheet.write_with_format(1, 0, value, &code(format)))
}

fn with_run(row: u32, column: u16, text: &str, run: &str, script: FormatScript) -> Vec<u8> {
    let (plain, shifted) = (Format::new(), Format::new().set_font_script(script));
    workbook(|sheet| sheet.write(0, 2, "Note")?.write_rich_string(row, column, &[(&plain, text), (&shifted, run)]))
}

#[track_caller]
fn assert_has(bytes: Vec<u8>, part: &str) {
    let table = written(&import("fees.xlsx", bytes, ""));
    assert!(table.contains(part), "{part} is not in {table}");
}

#[track_caller]
fn assert_refused(bytes: Vec<u8>, cell: &str, why: &str) {
    let (_, run) = import("fees.xlsx", bytes, "");
    run.assert_fails(2, &format!("sheet `Sheet1`, cell {cell}: "));
    run.assert_fails(2, why);
}

#[test]
fn a_format_that_shows_the_value_is_read() {
    let cases = [
        (5.0, r"#,##0.00\ [$€-407]", r#""5.00""#),
        (-5.0, r##""$"#,##0_);[Red]\("$"#,##0\)"##, r#""-5""#),
        (18.0, r#"0" years""#, r#""18""#),
        (5.0, r#"[>=100]"many";0"#, r#""5""#),
        (0.125, "0.0%", r#""0.125""#),
        (0.5, "# ?/?", r#""0.5""#),
        (DAY, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", r#"'date("2027-01-01")'"#),
        (DAY, r#"yyyy"年"m"月"d"日";@"#, r#"'date("2027-01-01")'"#),
        (1.0 / 3.0, "h:mm AM/PM", r#"'time("08:00:00")'"#),
    ];
    for (value, format, feel) in cases {
        assert_has(formatted(value, format), &format!("{{Qty: {feel}}}"));
    }
    assert_has(workbook(|sheet| sheet.write_with_format(1, 1, 0, &code(r#"0;(0);"-"??"#))), "{Fee: 0}");
}

#[test]
fn a_format_that_shows_something_else_is_refused() {
    let cases = [
        (18.0, r#""under "0"#, "show `under 18`"),
        (100.0, r#"[>=100]"many";0"#, "show `many`"),
        (5000.0, "#,##0,", "show `5`"),
        (5.0, r#"0"%""#, "show `5%`"),
        (-5.0, "0;0", "show `5`"),
        (1234567.0, "000-0000", "show `123-4567`"),
        (17.5, "0", "shows that rounded"),
        (0.125, "0%", "shows that rounded"),
        (12345.0, "0.00E+00", "shows that rounded"),
        (5.0, ";;;", "hides its value"),
        (0.0, "#", "hides its value"),
        (0.0, "0;-0;-", "shows a dash"),
        (DAY, "mmm-yy", "only a part of that date"),
        (DAY, "yyyy", "only a part of that date"),
        (DAY, "dddd mmmm yyyy", "only a part of that date"),
        (DAY, r#""from "d.m.yyyy"#, "puts `from` beside"),
        (1.5, "[h]:mm", "a length of time"),
    ];
    for (value, format, why) in cases {
        assert_refused(formatted(value, format), "A2", why);
    }
    let built_in = Format::new().set_num_format_index(17);
    assert_refused(workbook(|sheet| sheet.write_with_format(1, 0, DAY, &built_in)), "A2", "only a part");
    assert_refused(workbook(|sheet| sheet.write_with_format(1, 0, "a", &code(r#""not "@"#))), "A2", "show `not a`");
    let mixed = workbook(|sheet| {
        sheet.write_with_format(1, 1, 5, &code(r#"0" kg""#))?.write(2, 0, ">= 10")?;
        sheet.write_with_format(2, 1, 500, &code(r#"0" g""#))
    });
    assert_refused(mixed, "B3", "mix kg and g");
}

#[test]
fn a_footnote_mark_is_never_a_digit() {
    assert_refused(with_run(1, 1, "50", "1", FormatScript::Superscript), "B2", "footnote mark");
    assert_refused(with_run(1, 0, "< 10", "2", FormatScript::Subscript), "A2", "footnote mark");
    assert_refused(with_run(0, 0, "Qty", "a", FormatScript::Superscript), "A1", "footnote mark");
    assert_has(with_run(0, 0, "Area in m", "2", FormatScript::Superscript), "{name: Area in m2,");
    assert_has(with_run(1, 2, "Was 50", "1", FormatScript::Superscript), r#"annotation: "Was 50^1""#);
}

#[test]
fn a_rule_that_may_be_withdrawn_is_refused() {
    let struck = Format::new().set_font_strikethrough();
    let when = |format: &Format| ConditionalFormatFormula::new().set_rule("=$A2<>0").set_format(format);
    let strikes = workbook(|sheet| sheet.add_conditional_format(1, 0, 9, 1, &when(&struck)));
    assert_refused(strikes, "A2", "conditional formatting may strike this cell out");
    let hides = workbook(|sheet| sheet.add_conditional_format(1, 1, 1, 1, &when(&code(";;;"))));
    assert_refused(hides, "B2", "conditional formatting may change what this cell shows");
    let bar = ConditionalFormatDataBar::new().set_bar_only(true);
    assert_refused(
        workbook(|sheet| sheet.add_conditional_format(1, 1, 1, 1, &bar)),
        "B2",
        "may hide this cell's value",
    );
    assert_has(
        workbook(|sheet| sheet.add_conditional_format(1, 0, 1, 1, &when(&Format::new().set_bold()))),
        "{Fee: 20}",
    );
    assert_has(workbook(|sheet| sheet.add_conditional_format(5, 0, 9, 1, &when(&struck))), "{Fee: 20}");

    let by_row = workbook(|sheet| sheet.set_row_format(1, &struck));
    let only_by_row = with_part(&by_row, FIRST_SHEET, |xml| xml.replace(r#"2" s="1" t="#, r#"2" t="#));
    assert_refused(only_by_row, "A2", "struck out");
    let default = workbook(|sheet| sheet.write_with_format(2, 0, "otherwise", &struck)?.write(2, 1, 5));
    assert_refused(default, "A3", "struck out");
    assert_refused(workbook(|sheet| sheet.set_row_hidden(1)), "A2", "the row is hidden");
    assert_refused(workbook(|sheet| sheet.set_column_hidden(1)), "B1", "the column is hidden");
}

#[test]
fn a_double_line_before_an_output_is_not_passed_over() {
    let lined = Format::new().set_border_left(FormatBorder::Double);
    let with_line_before = |column, name| {
        workbook(|sheet| sheet.write_column(0, 2, ["Band", "low"])?.write_with_format(0, column, name, &lined))
    };
    assert_refused(with_line_before(1, "Fee"), "B1", "the outputs may start at `Fee`");
    assert_has(with_line_before(2, "Band"), "then: {Band: low}");
}

#[test]
fn any_currency_or_unit_may_stand_beside_a_number() {
    for currency in ["Kč", "R", "HK$", "S$", "Rs.", "RM", "Rp", "lei", "AED", "₽", "₺", "฿", "￥"] {
        assert_has(formatted(5.0, &format!(r#""{currency}" 0"#)), r#"{Qty: "5"}"#);
        assert_has(formatted(5.0, &format!("0 [${currency}-409]")), r#"{Qty: "5"}"#);
    }
    for format in [r##"#,##0",-""##, r#""$"0"/hr""#, r#"0" €/kg""#, r#"0" nights""#, r#"0" GB""#] {
        assert_has(formatted(5.0, format), r#"{Qty: "5"}"#);
    }
    for format in ["[$under ]0", "[$<-409]0", "0[$k-409]", r#"0" K€""#, r#"0" millions""#, r#"0" nights or more""#] {
        assert_refused(formatted(5.0, format), "A2", "only the cell's format makes it show");
    }
    for format in ["d mmm 'yy", "yyyy/m/d(aaa)"] {
        assert_has(formatted(DAY, format), r#"date("2027-01-01")"#);
    }
    assert_has(formatted(1.25, "# ?/4"), r#"{Qty: "1.25"}"#);
    assert_refused(formatted(1.3, "# ?/4"), "A2", "shows that rounded");
}

#[test]
fn a_font_that_changes_the_meaning_is_refused() {
    let plain = Format::new();
    let underlined = Format::new().set_underline(FormatUnderline::Single);
    let small = Format::new().set_font_size(6);
    let white = Format::new().set_font_color(Color::White);
    let in_runs = |runs: &[(&Format, &str)]| workbook(|sheet| sheet.write_rich_string(1, 0, runs));
    let in_font = |format: &Format| workbook(|sheet| sheet.write_with_format(1, 0, "< 10", format));
    assert_refused(in_runs(&[(&underlined, ">"), (&plain, "18")]), "A2", "an underlined `<` or `>`");
    assert_refused(in_font(&underlined), "A2", "an underlined `<` or `>`");
    assert_refused(in_runs(&[(&plain, "50"), (&small, "1")]), "A2", "footnote mark");
    assert_refused(in_runs(&[(&plain, "50"), (&white, "1")]), "A2", "the colour of its background");
    assert_refused(in_font(&white), "A2", "the colour of its background");
    assert_has(in_font(&white.clone().set_background_color(Color::Navy)), r#"{Qty: "< 10"}"#);
    assert_has(in_font(&small), r#"{Qty: "< 10"}"#);

    let zero = workbook(|sheet| sheet.write(1, 0, 0));
    let hidden = with_part(&zero, FIRST_SHEET, |xml| xml.replace("<sheetView ", r#"<sheetView showZeros="0" "#));
    assert_refused(hidden, "A2", "the sheet hides zeros");
}

#[test]
fn a_conditional_format_may_show_the_whole_value() {
    let under = |format: Format| {
        let rule = ConditionalFormatFormula::new().set_rule("=$B2>0").set_format(format);
        workbook(|sheet| sheet.write(1, 1, 4.5)?.add_conditional_format(1, 0, 1, 1, &rule))
    };
    assert_has(under(code("0.00")), "{Fee: 4.5}");
    assert_refused(under(code("0")), "B2", "may change what this cell shows");
    assert_refused(under(Format::new().set_font_color(Color::White)), "A2", "may hide this cell's value");
}
