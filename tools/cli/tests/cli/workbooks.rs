//! `spine import` of .xlsx files.

use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::sheets::{import, written};

pub const FIRST_SHEET: &str = "xl/worksheets/sheet1.xml";

/// Two rules, with a merged cell, a date, a percentage and a binary fraction. `edit` comes last.
fn workbook(edit: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let fill = |sheet: &mut Worksheet| {
        let (plain, format) = (Format::new(), |code| Format::new().set_num_format(code));
        sheet.set_name("Fees")?.merge_range(0, 0, 0, 3, "Fees for 2026", &plain)?;
        sheet.write_row(2, 0, ["Zone", "Day", "Code", "Rate"])?.merge_range(3, 0, 4, 0, "home", &plain)?;
        sheet.write_datetime_with_format(3, 1, ExcelDateTime::from_ymd(2026, 2, 1)?, &format("dd/mm/yyyy"))?;
        sheet.write_number_with_format(3, 2, 1067, &format("00000"))?.write_number_with_format(
            3,
            3,
            1,
            &format("0%"),
        )?;
        edit(sheet.write(4, 1, "> 2026-02-01")?.write(4, 3, 0.1 + 0.2)?).map(drop)
    };
    fill(workbook.add_worksheet()).unwrap();
    workbook.save_to_buffer().unwrap()
}

pub fn part(workbook: &[u8], name: &str) -> String {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(workbook)).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

pub fn with_part(workbook: &[u8], name: &str, edit: impl FnOnce(String) -> String) -> Vec<u8> {
    let (mut old, mut new) = (ZipArchive::new(Cursor::new(workbook)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    let replaced = old.index_for_name(name).unwrap();
    (0..old.len()).filter(|&at| at != replaced).for_each(|at| new.raw_copy_file(old.by_index(at).unwrap()).unwrap());
    new.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    new.write_all(edit(part(workbook, name)).as_bytes()).unwrap();
    new.finish().unwrap().into_inner()
}

#[test]
fn cells_are_read_as_the_sheet_shows_them() {
    let table = written(&import("fees.xlsx", workbook(|sheet| Ok(sheet)), ""));
    let rules = r#"rules:
  - when: {Zone: '"home"', Day: 'date("2026-02-01")', Code: '"01067"'}
    then: {Rate: 1}
  - when: {Zone: '"home"', Day: '> date("2026-02-01")'}
    then: {Rate: 0.3}
"#;
    assert!(table.contains(rules), "{table}");
}

#[test]
fn dates_may_count_from_1904() {
    let from_1904 = |xml: String| xml.replace("<workbookPr", r#"<workbookPr date1904="1""#);
    let table =
        written(&import("fees.xlsx", with_part(&workbook(|sheet| Ok(sheet)), "xl/workbook.xml", from_1904), ""));
    assert!(table.contains(r#"Day: 'date("2030-02-02")'"#), "{table}");
}

#[test]
fn a_cell_with_no_sure_value_is_refused_with_its_sheet_and_address() {
    let shown = |code| Format::new().set_num_format(code);
    let (struck, timed) = (Format::new().set_font_strikethrough(), Format::new().set_num_format("yyyy-mm-dd hh:mm"));
    let cases = [
        (workbook(|sheet| sheet.write_formula(4, 3, "=D4/2")), "cell D5: the formula has no stored result"),
        (workbook(|sheet| sheet.write_with_format(4, 3, 0.5, &struck)), "cell D5: the cell is struck out"),
        (workbook(|sheet| sheet.write_with_format(4, 2, 18, &shown(r#"">="0"#))), "cell C5: only the cell's format"),
        (workbook(|sheet| sheet.write_with_format(4, 2, 65, &shown(r"0\+"))), "cell C5: only the cell's format"),
        (workbook(|sheet| sheet.write_with_format(4, 1, 46054.5, &timed)), "cell B5: the cell holds a time of day"),
    ];
    for (bytes, message) in cases {
        import("fees.xlsx", bytes, "").1.assert_fails(2, &format!("sheet `Fees`, {message}"));
    }
}

#[test]
fn one_of_several_tables_must_be_chosen() {
    let mut workbook = Workbook::new();
    for (name, fee) in [("Old", "4"), ("Fees", "5")] {
        let rows = [["Age", "Fee"], ["< 18", fee]];
        workbook.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, rows).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    import("all.xlsx", &bytes, "").1.assert_fails(2, "`Old`, `Fees` may each hold a table");
    assert!(written(&import("all.xlsx", &bytes, "--sheet Fees")).contains("{Fee: 5}"));
}

#[test]
fn files_that_would_exhaust_the_machine_are_refused() {
    let sound = workbook(|sheet| Ok(sheet));
    let before =
        |tag: &str, text: &str| with_part(&sound, FIRST_SHEET, |xml| xml.replacen(tag, &format!("{text}{tag}"), 1));
    let cases = [
        (before("<sheetData", &" ".repeat(65 << 20)), "unpacks to more than 64 MiB"),
        (before("<worksheet", r#"<!DOCTYPE a [<!ENTITY b "c"><!ENTITY d "&b;&b;">]>"#), "a DTD is not read"),
        (before("<sheetData", &"<a>".repeat(100_000)), "more than 64 levels of nesting"),
        (before("<sheetData", &r#"<a b="/>">"#.repeat(100_000)), "more than 64 levels of nesting"),
        (before("<sheetData", &"<a><!-- </a> -->".repeat(100_000)), "more than 64 levels of nesting"),
        (before("</mergeCells", r#"<mergeCell ref="A1:XFD1048576"/>"#), "has more than 2000000 cells"),
        (sound[..sound.len() / 2].to_vec(), "damaged or cut short"),
    ];
    for (bytes, message) in cases {
        let (folder, run) = import("fees.xlsx", bytes, "");
        run.assert_fails(2, message);
        assert!(!folder.path("out").exists());
    }
}
