//! Conditional formatting that could change what a cell says.
//!
//! Its conditions are formulas, whose results a workbook does not store, so each rule may apply to every cell in reach.

use std::rc::Rc;

use roxmltree::Node;
use spine_project::notation::times;

use super::archive::{child, index, is_cleared};
use super::font::{Colour, Font};
use super::format::Format;
use super::shown;
use crate::Error;
use crate::sheet::grid::{Cell, Content, Grid, MOST_CELLS, parse_address};

const MOST_VISITS: usize = 10 * MOST_CELLS;
const LAST_ROW: u32 = 1 << 20;

#[derive(Clone)]
pub enum Effect {
    StrikesOut,
    Hides,
    Formats(Rc<Format>),
}

impl Effect {
    fn doubt(&self, cell: &Cell) -> Option<Rc<str>> {
        let effect = match self {
            Self::StrikesOut => "strike this cell out",
            Self::Hides => "hide this cell's value",
            Self::Formats(format) if shows_the_same(cell, format) => return None,
            Self::Formats(_) => "change what this cell shows",
        };
        let help = "delete the rules that no longer apply, and clear that formatting";
        Some(format!("conditional formatting may {effect}: {help}").into())
    }
}

fn shows_the_same(cell: &Cell, format: &Format) -> bool {
    match &cell.content {
        Content::Number(value) | Content::Percentage(value) => {
            let shown = shown::number(*value, format, false);
            let is_number = matches!(shown.content, Content::Number(_) | Content::Percentage(_));
            let keeps_unit = shown.unit.is_none() || shown.unit == cell.unit;
            is_number && keeps_unit && shown.doubt.is_none() && !shown.shows_a_dash
        }
        // A date, a time or a padded code is a number that only its own format explains.
        Content::Date(_) => false,
        Content::Text(text) if spine_core::number::is_digits(text) || times::parse(text).is_some() => false,
        content => shown::text(content.clone(), format).doubt.is_none(),
    }
}

/// What a `dxf` element may do to a cell, if it matters.
pub fn effect(format: Node<'_, '_>) -> Option<Effect> {
    let font = child(format, "font").map(Font::read).unwrap_or_default();
    if font.is_struck_out {
        return Some(Effect::StrikesOut);
    }
    let fill = format.descendants().find(|node| node.tag_name().name() == "bgColor");
    if font.doubt_on(fill.map_or(Some(Colour::WHITE), Colour::read)).is_some() {
        return Some(Effect::Hides);
    }
    let code = child(format, "numFmt")?.attribute("formatCode")?;
    (!code.eq_ignore_ascii_case("general")).then(|| Effect::Formats(Format::parse(code).into()))
}

/// `effects` has one for each `dxf` of the workbook. Newer rules stand in an extension, with their own.
pub fn apply(grid: &mut Grid, root: Node<'_, '_>, effects: &[Option<Effect>]) -> Result<(), Error> {
    let of_rule = |rule: Node<'_, '_>| {
        let shared = index(rule, "dxfId").and_then(|id| effects.get(id)?.clone());
        let hides = rule.children().any(|picture| is_cleared(picture, "showValue"));
        shared.or_else(|| effect(child(rule, "dxf")?)).or(hides.then_some(Effect::Hides))
    };
    let mut visits = 0;
    for rule in root.descendants().filter(|node| node.tag_name().name() == "cfRule") {
        let (Some(effect), Some(node)) = (of_rule(rule), rule.parent()) else { continue };
        let areas = node.attribute("sqref").or_else(|| child(node, "sqref")?.text()).unwrap_or_default();
        for area in areas.split_whitespace() {
            let ((top, left), (bottom, right)) = corners(area).unwrap_or(((1, 0), (LAST_ROW, u32::MAX)));
            for row in grid.rows.range_mut(top.min(bottom)..=top.max(bottom)).map(|(_, row)| row) {
                visits += 1;
                for (_, cell) in row.cells.range_mut(left.min(right)..=left.max(right)) {
                    visits += 1;
                    cell.doubt = cell.doubt.take().or_else(|| effect.doubt(cell));
                }
            }
            if visits > MOST_VISITS {
                return Err(grid.sheet_fault("the sheet has too much conditional formatting to read: clear it"));
            }
        }
    }
    Ok(())
}

/// Of `B2`, `A1:C9`, `A:C` or `2:9`.
fn corners(area: &str) -> Option<((u32, u32), (u32, u32))> {
    let area = area.replace('$', "");
    let (first, last) = area.split_once(':').unwrap_or((&area, &area));
    let corner = |text: &str, column: &str, row: u32| {
        let spellings = [text.to_owned(), format!("{text}{row}"), format!("{column}{text}")];
        spellings.iter().find_map(|address| parse_address(address))
    };
    Some((corner(first, "A", 1)?, corner(last, "XFD", LAST_ROW)?))
}
