//! Spreadsheets to tables: file, grid, layout, rules, columns, and a workflow if there are several.
//!
//! Invariant: a cell means what it shows. One that could mean two things is refused, unless its
//! column or an option settles it.

mod body;
mod bounds;
mod camunda;
mod column;
mod constant;
mod convention;
mod cross;
mod csv;
mod drawing;
mod drools;
mod exported;
mod formula;
mod grid;
mod header;
mod heading;
mod label;
pub(crate) mod layout;
mod linked;
mod marks;
mod mentions;
mod names;
mod notes;
mod phrases;
mod policy;
mod pydmn;
mod reading;
mod roles;
mod table;
mod traced;
mod trial;
mod units;
mod words;
mod workflow;
mod xls;
mod xlsx;

use grid::Grid;
use header::Header;
use notes::Notes;
use spine_core::table::HitPolicy;
use spine_core::{limits, text};
use table::{Drafted, Rules};
use workflow::Workflow;
use xlsx::Workbook;

use crate::{Error, Imported};
use spine_project::notation;

/// What a sheet may leave open.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Spreadsheets")]
#[group(id = "spreadsheet")]
pub struct Options {
    /// The one sheet to read [default: the one with a table, or all that are linked]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The row that names the columns
    #[arg(long, value_name = "NUMBER")]
    pub header_row: Option<u32>,
    /// The headings of the outputs, or a name for a cross table's values [default: as the sheet marks them, or else the last column]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub outputs: Vec<String>,
    /// For a cross table: the input of each column down its side [default: as the sheet names them]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub down: Vec<String>,
    /// For a cross table: the input of each row along its top [default: as the sheet names them]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub across: Vec<String>,
    /// The hit policy [default: as the sheet says, or else UNIQUE]
    #[arg(long, value_name = "POLICY", value_parser = policy::named)]
    pub hit_policy: Option<HitPolicy>,
    /// For PRIORITY and OUTPUT ORDER: the values of an output, highest first
    #[arg(long, value_name = "VALUE", value_delimiter = ',')]
    pub priority: Vec<String>,
    #[command(flatten)]
    pub notation: notation::Options,
}

/// Reads a workbook or a CSV file, whichever the bytes are. The table is called `name`.
pub fn import(bytes: &[u8], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let imported = match bytes {
        [b'P', b'K', 3, 4, ..] => workbook(bytes, name, options),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => old_workbook(bytes, name, options),
        _ if options.sheet.is_some() => Err(Error::in_file("a CSV file has no sheets: leave out `--sheet`").into()),
        _ => one_table(&csv::read(bytes)?, name, options),
    };
    imported.map_err(|mut errors| {
        let more = errors.split_off(errors.len().min(limits::FAULTS)).len();
        errors.extend((more > 0).then(|| Error::in_file(format!("there are {more} more faults"))));
        errors
    })
}

fn workbook(bytes: &[u8], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let mut workbook = Workbook::open(bytes)?;
    let sheets = workbook.sheets.clone();
    let mut grids = Vec::new();
    if let Some(wanted) = &options.sheet {
        let place = sheet_named(wanted, sheets.iter().map(|sheet| sheet.name.as_str()))?;
        grids.push(workbook.grid(&sheets[place])?);
    } else {
        for sheet in sheets.iter().filter(|sheet| !sheet.is_hidden && sheet.name != layout::DECLARATIONS_SHEET) {
            grids.push(workbook.grid(sheet)?);
        }
    }
    if options.sheet.is_none() && pydmn::is_meant(&grids, options) {
        // pyDMNrules reads hidden sheets too.
        for sheet in sheets.iter().filter(|sheet| sheet.is_hidden) {
            grids.push(workbook.grid(sheet)?);
        }
        return pydmn::import(&grids, name, options);
    }
    let with_tables: Vec<&Grid> = grids.iter().filter(|grid| holds_a_table(grid, options)).collect();
    let grid = match with_tables[..] {
        [] => grids.iter().find(|grid| !grid.rows.is_empty()).or(grids.first().filter(|_| options.sheet.is_some())),
        [only] => Some(only),
        _ => match with_tables.iter().filter(|grid| drools::is_meant(grid)).collect::<Vec<_>>()[..] {
            [only] => Some(*only),
            _ => return linked::import(&with_tables, name, options),
        },
    };
    let grid = grid.ok_or_else(|| Error::in_file("every visible sheet of the workbook is empty"))?;
    let declarations = sheets.iter().find(|sheet| sheet.name == layout::DECLARATIONS_SHEET);
    if let Some(sheet) = declarations.filter(|_| exported::is_exported(grid)) {
        return exported::import(grid, &workbook.grid(sheet)?, options);
    }
    // Each sheet of a workbook can then be imported into one folder.
    one_table(grid, options.sheet.as_deref().filter(|_| sheets.len() > 1).unwrap_or(name), options)
}

/// Only values can be read from an .xls file. Drools goes by nothing else, but people do.
fn old_workbook(bytes: &[u8], name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let grids = xls::read(bytes)?;
    let chosen = match &options.sheet {
        Some(wanted) => grids.get(sheet_named(wanted, grids.iter().filter_map(|grid| grid.name.as_deref()))?),
        // Drools reads only the first.
        None => grids.first(),
    };
    let why = "an .xls file is read without its formats, so a struck-out or hidden rule would count: save it as .xlsx";
    one_table(chosen.filter(|grid| drools::is_meant(grid)).ok_or_else(|| Error::in_file(why))?, name, options)
}

fn sheet_named<'a>(wanted: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, Error> {
    let place = names.clone().position(|name| name.to_lowercase() == wanted.to_lowercase());
    place.ok_or_else(|| Error::in_file(format!("there is no sheet `{wanted}`: {}", text::suggest(wanted, names))))
}

fn holds_a_table(grid: &Grid, options: &Options) -> bool {
    exported::is_exported(grid)
        || drools::is_meant(grid)
        || Header::exists(grid, options.header_row)
        || !matches!(cross::find(grid, options), Ok(None))
}

fn one_table(grid: &Grid, name: &str, options: &Options) -> Result<Imported, Vec<Error>> {
    let mut notes = Notes::default();
    let cross = cross_table(grid, options)?;
    let drafted = draft(grid, cross.as_ref(), &identifier(name), options, &mut notes)?;
    Workflow::of_one(drafted).finish(notes)
}

/// The sheet as a cross table, unless it has another layout.
fn cross_table<'a>(grid: &'a Grid, options: &Options) -> Result<Option<cross::Cross<'a>>, Error> {
    exported::refuse_if_parted(grid)?;
    if drools::is_meant(grid) || camunda::is_meant(grid) { Ok(None) } else { cross::find(grid, options) }
}

fn draft<'a>(
    grid: &'a Grid,
    cross: Option<&'a cross::Cross<'a>>,
    id: &str,
    options: &Options,
    notes: &mut Notes,
) -> Result<Drafted<'a>, Vec<Error>> {
    match cross {
        Some(cross) => cross.draft(id, options, notes),
        None if drools::is_meant(grid) => drools::draft(grid, id, options, notes),
        None if camunda::is_meant(grid) => camunda::draft(grid, id, options, notes),
        None => table::draft(Rules::find(grid, options, notes)?, id, options, notes),
    }
}

/// For a layout that leaves nothing open. `what` names it.
fn refuse_options(options: &Options, what: &str) -> Result<(), Error> {
    if *options == (Options { sheet: options.sheet.clone(), ..Options::default() }) {
        return Ok(());
    }
    Err(Error::in_file(format!("{what} states all that the options would: leave them out")))
}

/// Safe as the name of a file and of a module.
fn identifier(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let id: String = words.join("_").to_lowercase().chars().take(60).collect();
    if id.starts_with(char::is_alphabetic) { id } else { format!("table_{id}") }
}
