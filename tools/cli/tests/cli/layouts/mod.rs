//! Workbooks in other tools' layouts, and cross tables.

mod camunda;
mod cross;
mod drools;
mod linked;
mod manual;
mod outside;
mod pydmn;

use rust_xlsxwriter::{Format, FormatBorder, Workbook, Worksheet};
use serde_json::Value;

use crate::support::{Folder, Run};

/// A workbook from a picture of each sheet. Cells are parted by `|`, or by `‖` for a double line. A row
/// of `=` is a double line too. `<` and `^` merge a cell with the one to its left, or above it.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, picture) in sheets {
        draw(workbook.add_worksheet().set_name(*name).unwrap(), picture);
    }
    workbook.save_to_buffer().unwrap()
}

fn draw(sheet: &mut Worksheet, picture: &str) {
    let mut rows: Vec<Vec<(&str, Format)>> = Vec::new();
    for line in picture.lines() {
        if line.trim().starts_with("==") {
            for (_, format) in rows.last_mut().unwrap() {
                *format = format.clone().set_border_bottom(FormatBorder::Double);
            }
            continue;
        }
        let cells = line.split_inclusive(['|', '‖']).map(|cell| {
            let border = if cell.ends_with('‖') { FormatBorder::Double } else { FormatBorder::None };
            (cell.trim_end_matches(['|', '‖']).trim(), Format::new().set_border_right(border))
        });
        rows.push(cells.collect());
    }
    for (row, cells) in rows.iter().enumerate() {
        for (column, (text, format)) in cells.iter().enumerate().filter(|(_, (text, _))| !["<", "^"].contains(text)) {
            let continues = |below: &&Vec<(&str, Format)>| below.get(column).is_some_and(|(text, _)| *text == "^");
            let down = rows[row + 1..].iter().take_while(continues).count() as u32;
            let along = cells[column + 1..].iter().take_while(|(text, _)| *text == "<").count() as u16;
            let (row, column) = (row as u32, column as u16);
            if down > 0 || along > 0 {
                sheet.merge_range(row, column, row + down, column + along, "", format).unwrap();
            }
            match text.parse::<f64>() {
                Ok(number) => sheet.write_with_format(row, column, number, format).unwrap(),
                Err(_) => sheet.write_with_format(row, column, *text, format).unwrap(),
            };
        }
    }
}

fn import(sheets: &[(&str, &str)], options: &str) -> (Folder, Run) {
    crate::sheets::import("fees.xlsx", workbook(sheets), options)
}

#[track_caller]
fn assert_refused((folder, run): (Folder, Run), message: &str) {
    run.assert_fails(2, message);
    assert!(!folder.path("out").exists());
}

/// The outputs of the table or of the last node, or else the code of the error, for each line of facts.
#[track_caller]
fn answers((folder, run): &(Folder, Run), facts: &[&str]) -> Vec<String> {
    assert_eq!(run.exit, 0, "{}", run.stderr);
    let checked = folder.run("check out");
    assert_eq!(checked.exit, 0, "{}", checked.stderr);
    let file = if folder.path("out/workflow.yaml").exists() { "workflow.yaml" } else { "fees.dmn.yaml" };
    let rows = folder.pipe(&format!("eval out/{file} --input - --input-format jsonl"), &facts.join("\n"));
    let answer = |row: &Value| {
        let verdicts = &row["verdicts"];
        let verdict = ["result", "fees"].iter().find_map(|node| verdicts.get(node)).unwrap_or(row);
        row["error"]["code"].as_str().map_or_else(|| sorted(&verdict["outputs"]), str::to_owned)
    };
    rows.lines().iter().map(answer).collect()
}

/// As in `Band="low" Fee=5`.
fn sorted(outputs: &Value) -> String {
    let mut pairs: Vec<_> =
        outputs.as_object().unwrap().iter().map(|(name, value)| format!("{name}={value}")).collect();
    pairs.sort();
    pairs.join(" ")
}
