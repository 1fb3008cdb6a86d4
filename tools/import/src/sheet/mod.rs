//! Spreadsheets to tables: file, grid, header, rows, columns.
//!
//! Invariant: a cell means what it shows. One that could mean two things is refused, unless its
//! column or an option settles it.

mod body;
mod bounds;
mod column;
mod convention;
mod csv;
mod dates;
mod exported;
mod formula;
mod grid;
mod header;
mod heading;
mod label;
pub(crate) mod layout;
mod marks;
mod mentions;
mod names;
mod notes;
mod numbers;
mod phrases;
mod policy;
mod reading;
mod roles;
mod table;
mod times;
mod traced;
mod words;
mod xlsx;

pub use dates::DateOrder;
use grid::Grid;
use header::Header;
use spine_core::table::HitPolicy;
use spine_core::{limits, text};
use xlsx::Workbook;

use crate::{Error, Imported};
use spine_project::notation::DecimalMark;

/// What a sheet may leave open.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Spreadsheets")]
#[group(id = "spreadsheet")]
pub struct Options {
    /// The sheet to read, if several hold a table
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The row that names the columns
    #[arg(long, value_name = "NUMBER")]
    pub header_row: Option<u32>,
    /// The headings of the outputs [default: as the sheet marks them, or else the last column]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub outputs: Vec<String>,
    /// The hit policy [default: as the sheet says, or else UNIQUE]
    #[arg(long, value_name = "POLICY", value_parser = policy::named)]
    pub hit_policy: Option<HitPolicy>,
    /// For PRIORITY and OUTPUT ORDER: the values of an output, highest first
    #[arg(long, value_name = "VALUE", value_delimiter = ',')]
    pub priority: Vec<String>,
    /// The decimal mark of numbers that are stored as text
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// Whether the day or the month comes first in dates that are stored as text
    #[arg(long, value_enum, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
}

/// Reads a workbook or a CSV file, whichever the bytes are. The table is called `name`.
pub fn import(bytes: &[u8], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let imported = match bytes {
        [b'P', b'K', 3, 4, ..] => workbook(bytes, name, options),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            Err(Error::in_file("this is an .xls file, or has a password: save it as .xlsx, without one").into())
        }
        _ if options.sheet.is_some() => Err(Error::in_file("a CSV file has no sheets: leave out `--sheet`").into()),
        _ => {
            let grid = csv::read(bytes)?;
            exported::refuse_if_parted(&grid)?;
            table::import(&grid, &identifier(name), options)
        }
    };
    imported.map_err(|mut errors| {
        let more = errors.split_off(errors.len().min(limits::FAULTS)).len();
        errors.extend((more > 0).then(|| Error::in_file(format!("there are {more} more faults"))));
        errors
    })
}

fn workbook(bytes: &[u8], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let mut workbook = Workbook::open(bytes)?;
    let grid = choose(&mut workbook, options)?;
    let declarations = workbook.sheets.iter().find(|sheet| sheet.name == layout::DECLARATIONS_SHEET).cloned();
    if let Some(sheet) = declarations.filter(|_| exported::is_exported(&grid)) {
        return exported::import(&grid, &workbook.grid(&sheet)?, options);
    }
    exported::refuse_if_parted(&grid)?;
    // Each sheet of a workbook can then be imported into one folder.
    let name = options.sheet.as_deref().filter(|_| workbook.sheets.len() > 1).unwrap_or(name);
    table::import(&grid, &identifier(name), options)
}

/// The sheet that was asked for, or the only visible one that holds a table.
fn choose(workbook: &mut Workbook<'_>, options: &Options) -> Result<Grid, Error> {
    let sheets = workbook.sheets.clone();
    if let Some(name) = &options.sheet {
        let help = || text::suggest(name, sheets.iter().map(|sheet| sheet.name.as_str()));
        let sheet = sheets.iter().find(|sheet| sheet.name.to_lowercase() == name.to_lowercase());
        return workbook.grid(sheet.ok_or_else(|| Error::in_file(format!("there is no sheet `{name}`: {}", help())))?);
    }
    let (mut chosen, mut with_tables) = (None, Vec::new());
    for sheet in sheets.iter().filter(|sheet| !sheet.is_hidden && sheet.name != layout::DECLARATIONS_SHEET) {
        let grid = workbook.grid(sheet)?;
        let has_table = exported::is_exported(&grid) || Header::exists(&grid, options.header_row);
        with_tables.extend(has_table.then(|| format!("`{}`", sheet.name)));
        if has_table || (chosen.is_none() && !grid.rows.is_empty()) {
            chosen = Some(grid);
        }
    }
    if with_tables.len() > 1 {
        let names = text::list(with_tables);
        return Err(Error::in_file(format!("the sheets {names} may each hold a table: choose one with `--sheet`")));
    }
    chosen.ok_or_else(|| Error::in_file("every visible sheet of the workbook is empty"))
}

/// Safe as the name of a file and of a module.
fn identifier(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let id: String = words.join("_").to_lowercase().chars().take(60).collect();
    if id.starts_with(char::is_alphabetic) { id } else { format!("table_{id}") }
}
