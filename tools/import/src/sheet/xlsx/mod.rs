//! An .xlsx workbook as grids.
//!
//! Formats are read along with values, since they carry meaning: a date is only a formatted
//! number, `00000` makes a postcode of one, and a line through a rule withdraws it.

mod archive;
mod conditional;
mod font;
mod format;
mod runs;
mod shown;
mod styles;
mod worksheet;

use archive::{Archive, child, children, is_set, listed};
use runs::Text;
use styles::Style;
pub use worksheet::as_typed;

use super::grid::Grid;
use crate::Error;

pub struct Workbook<'a> {
    archive: Archive<'a>,
    pub sheets: Vec<Sheet>,
    shared: Shared,
    cells_read: usize,
}

#[derive(Clone)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    path: String,
}

/// What the cells of every sheet refer to.
#[derive(Default)]
struct Shared {
    strings: Vec<Text>,
    styles: Vec<Style>,
    conditional_effects: Vec<Option<conditional::Effect>>,
    counts_from_1904: bool,
    /// Libraries that write formulas set this, and store 0 in place of each result.
    awaits_calculation: bool,
}

struct Relationship {
    id: String,
    kind: String,
    path: String,
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut archive = Archive::open(bytes)?;
        let not_a_workbook = || Error::in_file("this archive is not an .xlsx workbook: save it as one");
        let main = relationships(&mut archive, "")?.into_iter().find(|related| related.kind == "officeDocument");
        let main = main.filter(|main| main.path.ends_with(".xml")).ok_or_else(not_a_workbook)?.path;
        let (related, part) = (relationships(&mut archive, &main)?, archive.part(&main)?);
        let document = part.parse()?;
        let root = Some(document.root_element()).filter(|root| root.tag_name().name() == "workbook");
        let root = root.ok_or_else(not_a_workbook)?;

        let sheets = listed(root, "sheets", "sheet").filter_map(|sheet| {
            let id = sheet.attributes().find(|attribute| attribute.name() == "id")?.value();
            let path = related.iter().find(|related| related.id == id && related.kind == "worksheet")?.path.clone();
            let is_hidden = sheet.attribute("state").is_some_and(|state| state != "visible");
            Some(Sheet { name: sheet.attribute("name")?.to_owned(), is_hidden, path })
        });
        let mut shared = Shared {
            counts_from_1904: child(root, "workbookPr").is_some_and(|node| is_set(node, "date1904")),
            awaits_calculation: child(root, "calcPr").is_some_and(|node| is_set(node, "fullCalcOnLoad")),
            ..Shared::default()
        };
        let path_of = |kind: &str| related.iter().find(|related| related.kind == kind).map(|related| &related.path);
        if let Some(path) = path_of("sharedStrings") {
            shared.strings = children(archive.part(path)?.parse()?.root_element(), "si").map(Text::read).collect();
        }
        if let Some(path) = path_of("styles") {
            let part = archive.part(path)?;
            let document = part.parse()?;
            let root = document.root_element();
            shared.styles = styles::read(root);
            shared.conditional_effects = listed(root, "dxfs", "dxf").map(conditional::effect).collect();
        }
        Ok(Self { archive, sheets: sheets.collect(), shared, cells_read: 0 })
    }

    pub fn grid(&mut self, sheet: &Sheet) -> Result<Grid, Error> {
        let in_sheet = |error: Error| Grid::named(&sheet.name).sheet_fault(error.message);
        let part = self.archive.part(&sheet.path).map_err(in_sheet)?;
        let grid = worksheet::read(&sheet.name, part.parse().map_err(in_sheet)?.root_element(), &self.shared)?;
        grid.count_toward(&mut self.cells_read)?;
        Ok(grid)
    }
}

/// The parts that `owner` refers to. The archive itself is the owner with no name.
fn relationships(archive: &mut Archive<'_>, owner: &str) -> Result<Vec<Relationship>, Error> {
    let (folder, file) = owner.split_at(owner.rfind('/').map_or(0, |slash| slash + 1));
    let part = archive.part(&format!("{folder}_rels/{file}.rels"))?;
    let document = part.parse()?;
    let related = children(document.root_element(), "Relationship").filter_map(|node| {
        let target = node.attribute("Target")?;
        Some(Relationship {
            id: node.attribute("Id")?.to_owned(),
            kind: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
            path: target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned),
        })
    });
    Ok(related.collect())
}
